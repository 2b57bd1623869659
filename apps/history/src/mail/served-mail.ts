import { Chore } from '@aviso/batching';
import { Clock } from '@aviso/clock';
import { turnMailOff } from '@aviso/ledger-history';
import { Database } from '@aviso/postgres';
import { Settings } from '@aviso/settings';
import {
  type BeforeApplicationShutdown,
  Injectable,
  Logger,
  type OnApplicationBootstrap,
} from '@nestjs/common';
import { Counter, Registry } from 'prom-client';
import { Mailer } from './mailer';

const TURN_OFF_EVERY_MS = 5 * 60_000;

/** Runs the mailer if there is a mail server. Otherwise it sees to it that no news piles up for one. */
@Injectable()
export class ServedMail implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly worker: Mailer | Chore;

  constructor(database: Database, clock: Clock, settings: Settings, registry: Registry) {
    const messages = new Counter({
      name: 'aviso_mail_messages_total',
      help: "Tries at sending a message to a tenant's contact.",
      labelNames: ['outcome'],
      registers: [registry],
    });
    const { mail } = settings;
    this.worker = mail
      ? new Mailer(database, clock, { ...settings, mail }, (outcome) => messages.inc({ outcome }))
      : new Chore({
          name: 'mail',
          everyMs: TURN_OFF_EVERY_MS,
          retryMs: 10_000,
          run: () => turnMailOff(database.planned),
          onError: (error) => new Logger('mail').warn(`Unsent mail was not looked for: ${String(error)}`),
        });
  }

  onApplicationBootstrap(): void {
    this.worker.start();
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.worker.stop();
  }
}
