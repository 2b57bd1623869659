import { STATUS_CODES } from 'node:http';
import { OverloadedError } from '@aviso/batching';
import { LIMITS, Refusal, type RefusalKind } from '@aviso/contracts';
import { isOutage } from '@aviso/postgres';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException, Logger } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Counter, type Registry } from 'prom-client';

export const PROBLEM_TYPE = 'application/problem+json';

export const STATUS_OF: Record<RefusalKind, number> = {
  unreadable: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  gone: 410,
  stale: 412,
  too_large: 413,
  invalid: 422,
  rate_limited: 429,
  unavailable: 503,
};

/** The refusal that an error amounts to, or nothing if it is a defect of ours. */
export function asRefusal(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (error instanceof OverloadedError) {
    return new Refusal('unavailable', 'overloaded', 'Aviso has too much work waiting. Try again shortly.');
  }
  if (isOutage(error)) {
    return new Refusal('unavailable', 'unavailable', 'The database cannot be reached. Try again shortly.');
  }

  // The rest are errors with which Nest or Fastify refuse a request before it reaches a route.
  const status =
    error instanceof HttpException ? error.getStatus() : (error as { statusCode?: number }).statusCode;
  if (status === undefined || status >= 500) return undefined;
  if (status === 404) return Refusal.notFound('route');
  if (status === 413) {
    return new Refusal(
      'too_large',
      'too_large',
      `A request may be at most ${LIMITS.requestBytes / 2 ** 20} MiB.`,
    );
  }
  return new Refusal('unreadable', 'unreadable_request', (error as Error).message);
}

/** Answers with an RFC 9457 problem document. */
export function sendProblem(reply: FastifyReply, error: unknown): void {
  const refusal = asRefusal(error);
  if (!refusal) new Logger('rest').error(error);
  const status = refusal ? STATUS_OF[refusal.kind] : 500;

  if (status === 401) reply.header('WWW-Authenticate', 'Bearer');
  // Fastify would hang up in mid-upload, and the client would see a broken pipe in place of this answer.
  if (status === 413) reply.removeHeader('connection');
  if (status === 429 || status === 503) reply.header('Retry-After', '1');
  reply.status(status).type(PROBLEM_TYPE).send(problemDocument(status, refusal));
}

export function problemDocument(status: number, refusal: Refusal | undefined): object {
  return {
    type: 'about:blank',
    title: STATUS_CODES[status],
    status,
    code: refusal?.code ?? 'internal_error',
    detail: refusal?.message ?? 'Aviso failed to handle the request. Its log has the cause.',
    errors: refusal?.faults.length ? refusal.faults : undefined,
  };
}

@Catch()
export class ProblemFilter implements ExceptionFilter {
  private readonly refused: Counter<'code'>;

  constructor(registry: Registry) {
    this.refused = new Counter({
      name: 'aviso_requests_refused_total',
      help: 'REST requests answered with an error.',
      labelNames: ['code'],
      registers: [registry],
    });
  }

  catch(error: unknown, host: ArgumentsHost): void {
    this.refused.inc({ code: asRefusal(error)?.code ?? 'internal_error' });
    sendProblem(host.switchToHttp().getResponse(), error);
  }
}
