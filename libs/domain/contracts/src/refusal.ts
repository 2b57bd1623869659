import { LIMITS } from './limits';

export type RefusalKind =
  | 'unreadable'
  | 'unauthenticated'
  | 'forbidden'
  | 'not_found'
  | 'conflict'
  | 'gone'
  | 'stale'
  | 'too_large'
  | 'invalid'
  | 'rate_limited'
  | 'unavailable';

/** What is wrong with one field. The message reads on from the field's name: "must be …". */
export interface FieldFault {
  readonly field: string;
  readonly message: string;
}

/** Writes control characters as JSON escapes them, so that quoted input is harmless in a header, a log or a terminal. */
export function printable(text: string): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.toWellFormed().replace(/[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu, escape);
}

/** A request that Aviso will not carry out. REST and gRPC each turn the kind into a status of their own. */
export class Refusal extends Error {
  constructor(
    readonly kind: RefusalKind,
    /** Stable: programs branch on it. */
    readonly code: string,
    detail: string,
    readonly faults: readonly FieldFault[] = [],
  ) {
    super(printable(detail));
  }

  static invalid(faults: readonly FieldFault[]): Refusal {
    return Refusal.ofFields('invalid', 'invalid_input', faults);
  }

  static ofFields(kind: RefusalKind, code: string, faults: readonly FieldFault[]): Refusal {
    // Unknown fields are named as sent, so there may be any number of them, of any length.
    const shown = faults
      .slice(0, LIMITS.faultsInRefusal)
      .map(({ field, message }) => ({ field: printable(field.slice(0, 200)), message: printable(message) }));
    return new Refusal(
      kind,
      code,
      shown.map(({ field, message }) => `${field} ${message}`).join('; '),
      shown,
    );
  }

  /** For work in which one item's refusal must not stop the others. */
  static orResultOf<Result>(work: () => Result): Result | Refusal {
    try {
      return work();
    } catch (error) {
      if (error instanceof Refusal) return error;
      throw error;
    }
  }

  static notFound(resource: string): Refusal {
    return new Refusal('not_found', 'not_found', `There is no such ${resource}.`);
  }
}
