import type { DescribedProblemCode } from './generated/facts';
import type { Schemas } from './operations';

/** The codes that openapi.json describes. Any other string is allowed too, because a later Aviso may add codes. */
export type ProblemCode = DescribedProblemCode | 'internal_error' | (string & {});

/** A request has failed. A mistake in the call itself is a `TypeError` instead. */
export abstract class AvisoError extends Error {
  /** The answer's HTTP status, if there was an answer. */
  abstract readonly status: number | undefined;
  /** How long the answer's `Retry-After` asks the caller to wait. */
  retryAfterMs?: number;
  /** The `Idempotency-Key` header that was sent. Repeating the call with this key cannot do its work twice. */
  idempotencyKey?: string;

  /** Whether the same request may succeed later. */
  get isTransient(): boolean {
    return this.status === undefined || this.status === 429 || this.status >= 500;
  }
}

/** Aviso has refused the request, with an RFC 9457 problem document. */
export class ProblemError extends AvisoError {
  override readonly name = 'ProblemError';
  readonly code: ProblemCode;
  readonly detail: string;
  /** The faults in the input, each with the name of its field. */
  readonly errors: NonNullable<Schemas['Problem']['errors']>;

  constructor(
    readonly status: number,
    { code, detail, errors = [] }: Schemas['Problem'],
  ) {
    super(`${status} ${code}: ${detail}`);
    this.code = code;
    this.detail = detail;
    this.errors = errors;
  }
}

/** The connection failed, or the whole answer did not come in time. `cause` says which. */
export class NoAnswerError extends AvisoError {
  override readonly name = 'NoAnswerError';
  readonly status = undefined;

  constructor(
    readonly origin: string,
    /** False only if no connection was made, so that this try cannot have had an effect. */
    readonly mayHaveArrived: boolean,
    cause: unknown,
  ) {
    super(`Aviso did not answer at ${origin}.`, { cause });
  }
}

/** An export began, and did not reach its end. What came of it must not be used. */
export class CutShortError extends AvisoError {
  override readonly name = 'CutShortError';
  readonly status = undefined;

  constructor(cause: unknown) {
    super('The export was cut short', { cause });
  }
}

/** The answer is none that Aviso gives. It may be a proxy's error page, a redirect, or another server's. */
export class UnexpectedAnswerError extends AvisoError {
  override readonly name = 'UnexpectedAnswerError';

  constructor(
    /** The request's URL, without its query. */
    readonly url: string,
    readonly status: number,
    /** The answer's body, if that was JSON. */
    readonly body?: unknown,
  ) {
    super(`${url} answered ${status}, and not as Aviso does.`);
  }
}
