import { type Deed, isRecordedSince } from '@aviso/audit-log';
import { Clock } from '@aviso/clock';
import { Refusal } from '@aviso/contracts';
import { readErasures, shareAccess } from '@aviso/directory';
import { Database, type Session } from '@aviso/postgres';
import {
  type CallHandler,
  type ExecutionContext,
  Injectable,
  type NestInterceptor,
  SetMetadata,
} from '@nestjs/common';
import type { FastifyRequest } from 'fastify';
import { from, lastValueFrom, type Observable } from 'rxjs';
import { audit, auditActorOf, isStaffAtWork } from './audit';
import { callOf } from './call';
import { type Actor, actorOf } from './caller';

const PAYLOAD_READ = Symbol('payload read');

/**
 * An actor who reads the same thing again within this time is not recorded again. The panel reads an open delivery every
 * few seconds, and one forgotten tab would otherwise bury all other entries.
 */
const SAME_READ_MS = 15 * 60_000;

/** The parameters of a request's path and query, or the fields of a gRPC message. */
export type Asked = Readonly<Record<string, string | undefined>>;

/** Says what an answer gave, or undefined if it holds no payload, as an empty page does not. */
type DescribeRead<Answer> = (answer: Answer, asked: Asked) => Deed | undefined;

interface PayloadRead {
  readonly describe: DescribeRead<unknown>;
  readonly isInRealm: boolean;
}

/**
 * Marks a route or gRPC method whose answer holds payloads. Staff get that answer only once the audit log has an entry of
 * it. The entry is of the actor's realm, unless `isInRealm` is false.
 */
export function GivesPayloads<Answer>(
  describe: DescribeRead<Answer>,
  { isInRealm = true } = {},
): MethodDecorator {
  return SetMetadata(PAYLOAD_READ, { describe, isInRealm });
}

/** Does what `@GivesPayloads` promises. */
@Injectable()
export class RecordPayloadReads implements NestInterceptor {
  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {}

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    const read = Reflect.getMetadata(PAYLOAD_READ, context.getHandler()) as PayloadRead | undefined;
    if (!read || !isStaffAtWork(callOf(context).caller)) return next.handle();
    return from(this.record(context, read, () => lastValueFrom(next.handle())));
  }

  private async record(
    context: ExecutionContext,
    { describe, isInRealm }: PayloadRead,
    work: () => Promise<unknown>,
  ): Promise<unknown> {
    const { caller, headers } = callOf(context);
    const actor = isInRealm ? actorOf(caller, headers) : undefined;
    const erasedAtMs = actor ? await lastErasureMs(this.database, actor) : 0;
    const answer = await work();
    const described = describe(answer, askedIn(context));
    if (!described) return answer;

    const deed = actor
      ? { ...described, tenantId: actor.tenantId, environment: actor.environment }
      : described;
    const sinceMs = Math.max(this.clock.nowMs() - SAME_READ_MS, erasedAtMs + 1);
    if (await isRecordedSince(this.database.planned, { ...deed, actor: auditActorOf(caller) }, sinceMs))
      return answer;
    await this.database.transaction(async (transaction) => {
      if (actor) await holdTenant(transaction, actor, erasedAtMs);
      await audit(transaction, caller, deed);
    });
    return answer;
  }
}

/** Refuses if the tenant was erased during the read. The entry would show its ids to a new tenant with the same id. */
async function holdTenant(transaction: Session, actor: Actor, erasedAtMs: number): Promise<void> {
  await shareAccess(transaction, actor.tenantId);
  if ((await lastErasureMs(transaction, actor)) !== erasedAtMs) throw Refusal.notFound('tenant');
}

/** It is 0 for a tenant that was never erased. */
async function lastErasureMs(session: Session, { tenantId }: Actor): Promise<number> {
  const [erasure] = await readErasures(session, [tenantId]);
  return erasure?.erasedAt.getTime() ?? 0;
}

function askedIn(context: ExecutionContext): Asked {
  if (context.getType() !== 'http') return context.switchToRpc().getData();
  const { params, query } = context.switchToHttp().getRequest<FastifyRequest>();
  return { ...(query as Asked), ...(params as Asked) };
}
