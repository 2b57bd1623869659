import { auditActorOf, type Caller } from '@aviso/access';
import { addAuditEntries, type AuditActor } from '@aviso/audit-log';
import { type Realm, Refusal } from '@aviso/contracts';
import { decide, type Endpoint, type EndpointCommand, type EndpointEvent, idTaken } from '@aviso/endpoints';
import { type Recorded, VersionConflict } from '@aviso/event-store';
import { ledgerPort } from '@aviso/ledger-port';
import type { UnitOfWork } from '@aviso/postgres';
import { bumpRevision, lockRealm } from '../../revisions/revisions';
import { deedOf } from './deeds';
import { ENDPOINT_EVENTS } from './endpoint-events';
import { project } from './projection';
import { type EndpointSnapshot, readSnapshot, snapshotAfter } from './snapshot';

/** Who gives a command, and in which realm. */
export interface Author extends Realm {
  readonly caller: Caller | typeof SYSTEM;
}

/** Aviso itself, which disables an endpoint that is gone or keeps failing. */
export const SYSTEM = { kind: 'system', id: 'system' } as const satisfies AuditActor;

/** One endpoint's stream, as one author sees it for the length of a transaction. */
export class EndpointStream {
  private constructor(
    private readonly unit: UnitOfWork,
    private readonly author: Author,
    private snapshot: EndpointSnapshot,
  ) {}

  /** Locks the author's realm until the transaction ends, so that the stream cannot change after it is read. */
  static async open(unit: UnitOfWork, author: Author, id: string): Promise<EndpointStream> {
    await lockRealm(unit, author);
    return new EndpointStream(unit, author, await readSnapshot(unit, id));
  }

  /** Whether the endpoint exists, and in the author's realm. */
  get exists(): boolean {
    const { phase, endpoint } = this.snapshot.state;
    const { tenantId, environment } = this.author;
    return phase === 'existing' && endpoint.tenant_id === tenantId && endpoint.environment === environment;
  }

  /** @throws Refusal unless it `exists`. */
  get endpoint(): Endpoint {
    const { endpoint } = this.snapshot.state;
    if (!endpoint || !this.exists) throw Refusal.notFound('endpoint');
    return endpoint;
  }

  get version(): number {
    return this.snapshot.changedVersion;
  }

  /** Refuses if the endpoint has changed since each of these versions. Later reveals of its secret do not count. */
  demandVersion(versions: readonly number[] | undefined): void {
    if (!this.exists) throw Refusal.notFound('endpoint');
    if (!versions || versions.some((seen) => seen >= this.version && seen <= this.snapshot.version)) return;
    throw new Refusal(
      'stale',
      'version_mismatch',
      'The endpoint has changed since it was read. Read it again.',
    );
  }

  /**
   * Stores the events that a command causes, and updates the read table, the outbox and the audit log in the same
   * transaction. Tells whether it caused any.
   */
  async execute(command: EndpointCommand, { isImported = false } = {}): Promise<boolean> {
    if (command.type !== 'create' && !this.exists) throw Refusal.notFound('endpoint');
    const events = decide(command, this.snapshot.state);
    if (events.length === 0) return false;
    this.snapshot = snapshotAfter(this.snapshot, await this.append(events));
    await this.audit(events);
    // A reveal changes nothing that the other services read.
    if (command.type === 'reveal_secret') return true;
    await project(this.unit, this.snapshot);
    await bumpRevision(this.unit, this.author);
    // An endpoint that is moved in disabled has not stopped working, so there is nothing to tell anybody.
    if (command.type !== 'create' && !isImported) await this.reportDisabling(events);
    return true;
  }

  private audit(events: readonly EndpointEvent[]): Promise<void> {
    const { caller, tenantId, environment } = this.author;
    const actor = caller.kind === 'system' ? caller : auditActorOf(caller);
    const about = { actor, tenantId, environment, target: this.snapshot.id };
    return addAuditEntries(
      this.unit,
      events.map((event) => ({ ...about, ...deedOf(event) })),
    );
  }

  private async reportDisabling(events: readonly EndpointEvent[]): Promise<void> {
    const about = { ...this.author, endpointId: this.snapshot.id };
    for (const { type, data } of events) {
      if (type === 'disabled') await ledgerPort.reportDisabled(this.unit, about, data);
    }
  }

  private async append(events: EndpointEvent[]): Promise<Recorded<EndpointEvent>[]> {
    try {
      return await ENDPOINT_EVENTS.append(this.unit, {
        streamId: this.snapshot.id,
        expectedVersion: this.snapshot.version,
        owner: this.author.tenantId,
        actor: this.author.caller.id,
        events,
      });
    } catch (error) {
      // The realm's lock keeps out every other writer but one: another realm that is creating an endpoint with this id.
      throw error instanceof VersionConflict ? idTaken() : error;
    }
  }
}
