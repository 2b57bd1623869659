import { callOf } from '@aviso/access';
import { Refusal } from '@aviso/contracts';
import type { KeyedRequest } from '@aviso/idempotency';
import { onMethod } from '@aviso/rest';
import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';

/** What keeps a write from being done twice, or to an endpoint that its caller has not seen. */
export interface Safeguards {
  readonly keyed?: KeyedRequest;
  /** The endpoint must be at one of these. */
  readonly versions?: readonly number[];
}

/** A shell drops the quotes that are not escaped, and a proxy may mark a tag as weak. */
const TAG = /^(?:(?:W\/)?"(\d{1,9})"|(\d{1,9}))$/;

/** The versions that an `If-Match` header names, or `undefined` if any will do. */
export function readIfMatch(header: string | undefined): number[] | undefined {
  if (header === undefined || header.trim() === '*') return undefined;
  return header.split(',').map((tag) => {
    const [, quoted, bare] = TAG.exec(tag.trim()) ?? [];
    if (quoted ?? bare) return Number(quoted ?? bare);
    throw Refusal.invalid([
      { field: 'If-Match', message: 'must be the version of the endpoint, such as "3"' },
    ]);
  });
}

const describeHeader = ApiHeader({
  name: 'If-Match',
  required: false,
  schema: { type: 'string' },
  description: 'The `version` that was read, in quotes. Nothing is done if the endpoint has changed since.',
});

export const IfMatch = createParamDecorator(
  (_: unknown, context: ExecutionContext) => readIfMatch(callOf(context).headers['if-match']?.toString()),
  [onMethod(describeHeader)],
);
