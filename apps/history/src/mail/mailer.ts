import { Chore, Reminders } from '@aviso/batching';
import type { Clock } from '@aviso/clock';
import {
  closeMailbox,
  confirmMailOn,
  dropUnneededMailboxes,
  findDueMailboxes,
  leaseMailbox,
  type MailTiming,
  putMailboxBack,
  readDigest,
  sortNews,
} from '@aviso/ledger-history';
import type { Database } from '@aviso/postgres';
import type { MailSettings, Settings } from '@aviso/settings';
import { Logger } from '@nestjs/common';
import { composeMessage } from './message/compose';
import { type Posting, Smtp } from './smtp';

const MESSAGES_PER_ROUND = 100;
const CONNECTIONS = 4;
/** This counts from before the lease is taken, so a sender that wakes from a freeze drops the stale message that it holds. */
const SEND_WITHIN_MS = 60_000;
const LEASE_MS = 2 * SEND_WITHIN_MS;
const LONGEST_GATHERING_MS = 30_000;
const LONGEST_REST_MS = 5_000;
const LONGEST_PAUSE_MS = 60_000;
const CONFIRM_EVERY_MS = 60_000;
/** A message that is cut off may have arrived, and would be sent twice. A service that is stopping gives it this long. */
const FINISH_WITHIN_MS = 2_000;

/** Sends each contact the news that waits for it. Replicas may do so side by side, and none holds a lock while it talks. */
export class Mailer {
  private readonly logger = new Logger('mail');
  private readonly reminders = new Reminders();
  private readonly cutOff = new AbortController();
  private readonly smtp: Smtp;
  private readonly timing: MailTiming;
  private readonly restMs: number;
  private readonly chore: Chore;
  private confirmedAtMs = -Infinity;
  private isStopping = false;
  /** Set from when the server takes no mail until it does again. */
  private pause: { readonly lengthMs: number; readonly untilMs: number } | undefined;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
    private readonly settings: Pick<Settings, 'panel' | 'reportFailingAfterMs'> & { mail: MailSettings },
    private readonly onPosting: (kind: Posting['kind']) => void,
  ) {
    this.smtp = new Smtp(settings.mail.server);
    const gatheringMs = Math.min(LONGEST_GATHERING_MS, settings.reportFailingAfterMs / 2);
    this.timing = { gatheringMs, paceMs: settings.mail.paceMs };
    this.restMs = Math.min(LONGEST_REST_MS, gatheringMs);
    this.chore = new Chore({
      name: 'mail',
      everyMs: this.restMs,
      run: () => this.round(),
      onError: (error) => this.logger.warn(`Mail waits: ${String(error)}`),
    });
  }

  start(): void {
    this.chore.start();
  }

  async stop(): Promise<void> {
    this.isStopping = true;
    const timer = this.clock.after(FINISH_WITHIN_MS, () => this.cutOff.abort());
    await this.chore.stop();
    timer.cancel();
  }

  /** Sorts the news, and sends some of what is due. It returns whether more work is waiting. */
  async round(): Promise<boolean> {
    const { planned } = this.database;
    if (this.clock.monotonicMs() - this.confirmedAtMs >= CONFIRM_EVERY_MS) {
      await confirmMailOn(planned, this.timing);
      this.confirmedAtMs = this.clock.monotonicMs();
    }
    const hasMoreNews = await sortNews(planned);
    await dropUnneededMailboxes(planned);
    if (this.isPaused) return hasMoreNews;

    // After a pause, one message finds out whether the server is back. Several wrong passwords at once can lock an account.
    const limit = this.pause ? 1 : MESSAGES_PER_ROUND;
    const due = await findDueMailboxes(planned, limit);
    const isFull = due.length === limit;
    const lanes = await Promise.allSettled(Array.from({ length: CONNECTIONS }, () => this.drain(due)));
    for (const lane of lanes) if (lane.status === 'rejected') throw lane.reason;
    return hasMoreNews || (isFull && !this.isPaused);
  }

  private get isPaused(): boolean {
    return this.pause !== undefined && this.clock.monotonicMs() < this.pause.untilMs;
  }

  /** If this throws, the mailbox keeps its lease, and so the next rounds go on with the others. */
  private async drain(due: number[]): Promise<void> {
    for (let id = due.shift(); id !== undefined && !this.isPaused && !this.isStopping; id = due.shift()) {
      const deadline = new AbortController();
      const timer = this.clock.after(SEND_WITHIN_MS, () => deadline.abort());
      await this.mail(id, AbortSignal.any([deadline.signal, this.cutOff.signal])).finally(() =>
        timer.cancel(),
      );
    }
  }

  private async mail(id: number, signal: AbortSignal): Promise<void> {
    const mailbox = await leaseMailbox(this.database, id, LEASE_MS);
    if (!mailbox) return;
    const entries = await readDigest(this.database, mailbox, mailbox.items);
    if (entries.length === 0) return closeMailbox(this.database, mailbox, { wasMailed: false });

    const message = composeMessage(this.settings, mailbox, entries, new Date(this.clock.nowMs()));
    const posting = await this.smtp.post(message, signal);
    this.heed(posting, mailbox.tenantId);
    if (posting.kind === 'sent' || posting.kind === 'refused')
      return closeMailbox(this.database, mailbox, { wasMailed: true });
    const setback = { error: posting.error, isDeferred: posting.kind === 'deferred' };
    return putMailboxBack(this.database.planned, mailbox, setback);
  }

  private heed(posting: Posting, tenantId: string): void {
    this.onPosting(posting.kind);
    if (posting.kind === 'unavailable') {
      if (this.reminders.isDue(posting.error))
        this.logger.warn(`Mail waits for its server: ${posting.error}`);
      if (this.isPaused) return;
      const lengthMs = Math.min(LONGEST_PAUSE_MS, 2 * (this.pause?.lengthMs ?? this.restMs));
      this.pause = { lengthMs, untilMs: this.clock.monotonicMs() + lengthMs };
      return;
    }
    if (this.pause) this.logger.log('The mail server answers again.');
    this.pause = undefined;
    if (posting.kind === 'refused')
      this.logger.warn(
        `A contact of ${tenantId} takes no mail, and its message is dropped: ${posting.error}`,
      );
    else if (posting.kind === 'deferred' && this.reminders.isDue(posting.error))
      this.logger.warn(`Mail to a contact of ${tenantId} is put off: ${posting.error}`);
  }
}
