import type { Deed } from '@aviso/audit-log';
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
import { audit, auditInRealm, isStaffAtWork } from './audit';
import { callOf } from './call';
import { type Actor, actorOf } from './caller';

const PAYLOAD_READ = Symbol('payload read');

/** The parameters of a request's path and query, or the fields of a gRPC message. */
export type Asked = Readonly<Record<string, string | undefined>>;

/** Says what an answer gave, or undefined if it holds no payload, as an empty page does not. */
export type DescribeRead<Answer> = (answer: Answer, asked: Asked) => Deed | undefined;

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
  constructor(private readonly database: Database) {}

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
    const erasedAtMs = actor && (await lastErasureMs(this.database, actor));
    const answer = await work();
    const deed = describe(answer, askedIn(context));
    if (deed && actor) await this.recordInRealm(actor, deed, erasedAtMs);
    else if (deed) await audit(this.database, caller, deed);
    return answer;
  }

  /** An entry that followed the tenant's erasure would show the former tenant's ids to a new one with the same id. */
  private recordInRealm(actor: Actor, deed: Deed, erasedAtMs: number | undefined): Promise<void> {
    return this.database.transaction(async (transaction) => {
      await shareAccess(transaction, actor.tenantId);
      if ((await lastErasureMs(transaction, actor)) !== erasedAtMs) throw Refusal.notFound('tenant');
      await auditInRealm(transaction, actor, deed);
    });
  }
}

async function lastErasureMs(session: Session, { tenantId }: Actor): Promise<number | undefined> {
  const [erasure] = await readErasures(session, [tenantId]);
  return erasure?.erasedAt.getTime();
}

function askedIn(context: ExecutionContext): Asked {
  if (context.getType() !== 'http') return context.switchToRpc().getData();
  const { params, query } = context.switchToHttp().getRequest<FastifyRequest>();
  return { ...(query as Asked), ...(params as Asked) };
}
