import type { Realm } from '@aviso/contracts';
import { readInterests } from '@aviso/directory';
import { findFeed } from '@aviso/ledger-core';
import { surveyMissed } from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { Injectable } from '@nestjs/common';
import type { MissedList, MissedQuery, MissedView } from './shapes';

@Injectable()
export class MissedEvents {
  constructor(private readonly database: Database) {}

  async count(realm: Realm, { endpoint_id: endpointId }: MissedQuery): Promise<MissedList> {
    const feed = await findFeed(this.database, realm);
    const counts = feed
      ? await this.database.unitOfWork((unit) => surveyMissed(unit, feed, endpointId))
      : await this.beforeAnyEvent(realm, endpointId);
    return {
      data: counts.map(({ endpoint_id, failed, unsent, since, complete }) => ({
        endpoint_id,
        failed,
        unsent,
        since,
        complete,
      })),
    };
  }

  private async beforeAnyEvent(realm: Realm, endpointId: string | undefined): Promise<MissedView[]> {
    return (await readInterests(this.database, realm))
      .filter(({ id }) => endpointId === undefined || id === endpointId)
      .map(({ id }) => ({ endpoint_id: id, failed: 0, unsent: 0, since: null, complete: true }));
  }
}
