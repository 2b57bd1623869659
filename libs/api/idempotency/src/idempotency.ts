import { createHash } from 'node:crypto';
import { type Actor, audit, demand, holdStanding, type Permission } from '@aviso/access';
import type { Deed } from '@aviso/audit-log';
import { Chore } from '@aviso/batching';
import { Clock } from '@aviso/clock';
import { type Environment, Refusal } from '@aviso/contracts';
import { Database, type Session, type UnitOfWork } from '@aviso/postgres';
import { quoted } from '@aviso/rest';
import { Vault } from '@aviso/vault';
import {
  type BeforeApplicationShutdown,
  Injectable,
  Logger,
  type OnApplicationBootstrap,
} from '@nestjs/common';
import {
  FORGET_RESOURCE,
  FORGET_TENANT,
  KEEP_ANSWER,
  LOCK_KEY,
  PURGE_BATCH,
  PURGE_EXPIRED,
  READ_ANSWER,
} from './answers';
import type { KeyedRequest } from './request';

/** Whose idempotency keys these are: a realm's, or the platform's if both fields are null. */
export interface Owner {
  readonly tenantId: string | null;
  readonly environment: Environment | null;
}

/** What a command gives back to be kept. */
export interface KeptResult<Answer> {
  /** Plain JSON, since a replay reads it back from text. */
  readonly answer: Answer;
  /** The resource that the answer describes. Deleting it must also delete the answer, with `forgetResource`. */
  readonly resourceId: string;
  /** Permissions that the request needed besides its route's. A caller who repeats the key must have them too. */
  readonly needs?: readonly Permission[];
  /** Set if the answer holds a secret. Each repeat shows that secret again, and adds this to the audit log. */
  readonly reveals?: Pick<Deed, 'action' | 'target'>;
}

/** The fingerprint is sealed too: it is the hash of a body that may hold a guessable password. */
type Kept<Answer> = KeptResult<Answer> & { readonly fingerprint: string };

const KEPT_FOR_MS = 24 * 3_600_000;
const PURGE_EVERY_MS = 10 * 60_000;

/** Makes a write safe to repeat. */
@Injectable()
export class Idempotency implements OnApplicationBootstrap, BeforeApplicationShutdown {
  private readonly purger = new Chore({
    name: 'kept_answers',
    everyMs: PURGE_EVERY_MS,
    retryMs: PURGE_EVERY_MS,
    run: async () =>
      (await this.database.run(PURGE_EXPIRED, [new Date(this.clock.nowMs())])).length === PURGE_BATCH,
    onError: (error) => new Logger('idempotency').warn(`Expired answers wait to be purged: ${String(error)}`),
  });

  constructor(
    private readonly database: Database,
    private readonly vault: Vault,
    private readonly clock: Clock,
  ) {}

  /**
   * Runs `command` in a transaction, unless its key has an answer already. The answer commits with the command's
   * own writes, so a command that throws leaves its key unused. `command` must take no second connection: the
   * requests that wait for it may hold all the others.
   */
  once<Answer extends object>(
    request: KeyedRequest | undefined,
    owner: Owner | Actor,
    command: (unit: UnitOfWork) => Promise<KeptResult<Answer>>,
  ): Promise<Answer> {
    return this.database.unitOfWork(async (unit) => {
      if ('caller' in owner) await holdStanding(unit, owner);
      if (!request) return (await command(unit)).answer;

      await unit.run(LOCK_KEY, [idOf(request.key, request, owner)]);
      const earlier = await this.read<Answer>(unit, request, owner);
      if (earlier) return earlier;

      const result = await command(unit);
      const kept: Kept<Answer> = { ...result, fingerprint: request.fingerprint };
      await unit.run(KEEP_ANSWER, [
        // An earlier version that runs beside this one looks for the key only as it was sent.
        idOf(request.asSent, request, owner),
        owner.tenantId,
        result.resourceId,
        this.vault.seal(JSON.stringify(kept)),
        new Date(this.clock.nowMs() + KEPT_FOR_MS),
      ]);
      return result.answer;
    });
  }

  /** The kept answer, if any. Ask before a slow or fallible step that precedes `once`, which a replay should skip. */
  async recall<Answer extends object>(
    request: KeyedRequest | undefined,
    owner: Owner,
  ): Promise<Answer | undefined> {
    return request && this.read<Answer>(this.database, request, owner);
  }

  /** Call in the transaction that deletes the resource. */
  async forgetResource(session: Session, { tenantId }: Owner, resourceId: string): Promise<void> {
    await session.run(FORGET_RESOURCE, [resourceId, tenantId]);
  }

  async forgetTenant(session: Session, tenantId: string): Promise<void> {
    await session.run(FORGET_TENANT, [tenantId]);
  }

  onApplicationBootstrap(): void {
    this.purger.start();
  }

  beforeApplicationShutdown(): Promise<void> {
    return this.purger.stop();
  }

  private async read<Answer>(
    session: Session,
    request: KeyedRequest,
    owner: Owner,
  ): Promise<Answer | undefined> {
    const ids = [request.asSent, request.key, quoted(request.key)].map((key) => idOf(key, request, owner));
    const [row] = await session.run(READ_ANSWER, [ids, new Date(this.clock.nowMs())]);
    if (!row) return undefined;
    const {
      answer,
      fingerprint,
      needs = [],
      reveals,
    } = JSON.parse(this.vault.open(row.sealed)) as Kept<Answer>;
    for (const permission of needs) demand(request.caller, permission);
    if (fingerprint !== request.fingerprint) throw otherBody();
    const { tenantId, environment } = owner;
    if (reveals)
      await audit(session, request.caller, { ...reveals, tenantId, environment, details: { repeat: true } });
    return answer;
  }
}

function otherBody(): Refusal {
  return new Refusal(
    'conflict',
    'idempotency_conflict',
    'This Idempotency-Key was used with another body. Send the same body, or a new key.',
  );
}

function idOf(key: string, { route }: KeyedRequest, { tenantId, environment }: Owner): string {
  return createHash('sha256')
    .update(JSON.stringify([tenantId, environment, route, key]))
    .digest('hex');
}
