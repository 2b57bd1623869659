import { Reminders } from '@aviso/batching';
import { Refusal } from '@aviso/contracts';
import type { Feed } from '@aviso/ledger-core';
import { Archive, type RecordPage, type RecordQuery } from '@aviso/ledger-history';
import { openObjectStore, StoreError } from '@aviso/object-store';
import { Database } from '@aviso/postgres';
import { Settings } from '@aviso/settings';
import { Injectable, Logger, type OnApplicationShutdown } from '@nestjs/common';
import { Counter, Registry } from 'prom-client';

/** The archive as the API reads it. The store's own words name servers and folders, so they go to the log alone. */
@Injectable()
export class ServedArchive extends Archive implements OnApplicationShutdown {
  private readonly reminders = new Reminders();
  private readonly failures: Counter;

  constructor(database: Database, settings: Settings, registry: Registry) {
    super(database, settings.archive && openObjectStore(settings.archive));
    this.failures = new Counter({
      name: 'aviso_archive_read_failures_total',
      help: 'Reads of archived history that failed, because the store was away or gave other bytes.',
      registers: [registry],
    });
  }

  override async read(feed: Feed, query: RecordQuery): Promise<RecordPage> {
    try {
      return await super.read(feed, query);
    } catch (error) {
      if (!(error instanceof StoreError)) throw error;
      this.failures.inc();
      if (this.reminders.isDue(error.message)) new Logger('archive').warn(error.message);
      throw new Refusal(
        'unavailable',
        'archive_unavailable',
        'Some of this history is in the archive, which cannot be read now. Try again later.',
      );
    }
  }

  onApplicationShutdown(): void {
    this.store?.close();
  }
}
