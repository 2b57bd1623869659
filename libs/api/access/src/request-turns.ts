import { Turns } from '@aviso/batching';
import { Refusal } from '@aviso/contracts';
import { letConnectionsIn } from '@aviso/rest';
import {
  type CallHandler,
  type ExecutionContext,
  Injectable,
  type NestInterceptor,
  SetMetadata,
} from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { from, lastValueFrom, type Observable } from 'rxjs';
import { callOf } from './call';

const COSTLY = Symbol('costly');
const MOST_WAITING = 2_000;
/** A client that reads nothing of a costly answer for this long is cut off. */
const STALLED_READER_MS = 15_000;
const CLIENT_GONE = new Refusal('unreadable', 'unreadable_request', 'The client has gone.');

/** Marks a route or gRPC method whose answer can take much time or memory: a page of payloads, or statistics. */
export function Costly(): MethodDecorator {
  return SetMetadata(COSTLY, true);
}

/** Serves tenants' requests in rotation, so that no tenant takes all of the database's connections or of the memory. */
@Injectable()
export class RequestTurns {
  private readonly ordinary = new Turns({ capacity: 32, perTenant: 3, maxWaiting: MOST_WAITING });
  private readonly costly = new Turns({ capacity: 5, perTenant: 1, maxWaiting: MOST_WAITING });
  /** Limits the costly answers that clients have not yet read, since each stays in memory until then. */
  private readonly unread = new Turns({ capacity: 16, perTenant: 2, maxWaiting: MOST_WAITING });

  async run(context: ExecutionContext, work: () => Promise<unknown>): Promise<unknown> {
    const tenant = tenantOf(context);
    const isCostly = Boolean(Reflect.getMetadata(COSTLY, context.getHandler()));
    if (context.getType() !== 'http') return (isCostly ? this.costly : this.ordinary).run(tenant, work);

    const reply = context.switchToHttp().getResponse<FastifyReply>();
    const signal = whenOver(reply);
    if (!isCostly) return this.ordinary.run(tenant, work, { signal });

    const endTurn = await this.unread.take(tenant, { signal });
    try {
      return await this.costly.run(tenant, () => letConnectionsIn(reply.server.server).then(work), {
        signal,
      });
    } finally {
      if (signal.aborted) endTurn();
      else signal.addEventListener('abort', endTurn);
      reply.request.raw.socket.setTimeout(STALLED_READER_MS);
    }
  }
}

/** Nest makes one of these for each module, so the turns themselves are a provider that all modules share. */
@Injectable()
export class InTurn implements NestInterceptor {
  constructor(private readonly turns: RequestTurns) {}

  intercept(context: ExecutionContext, next: CallHandler): Observable<unknown> {
    return from(this.turns.run(context, () => lastValueFrom(next.handle(), { defaultValue: undefined })));
  }
}

/**
 * Whose turn a request waits for. Requests of the admin and staff that name no tenant are grouped by route instead, so that a slow
 * route cannot delay the revocation of a key.
 */
function tenantOf(context: ExecutionContext): string {
  const { caller, headers } = callOf(context);
  if (caller.kind === 'tenant') return caller.realm.tenantId;
  return String(headers['aviso-tenant'] ?? `${context.getClass().name} ${context.getHandler().name}`);
}

/**
 * A signal that aborts once the answer has been sent or the client has gone. It also listens to the socket, because
 * Node does not close the response of a pipelined request that is still waiting when the client goes.
 */
export function whenOver({ raw: response, request }: FastifyReply): AbortSignal {
  const { socket } = request.raw;
  const controller = new AbortController();
  const abort = (): void => {
    socket.off('close', abort);
    controller.abort(CLIENT_GONE);
  };
  if (socket.destroyed) abort();
  socket.setMaxListeners(0).once('close', abort);
  response.once('close', abort);
  return controller.signal;
}
