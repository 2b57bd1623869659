import { type Caller, callOf } from '@aviso/access';
import { LIMITS } from '@aviso/contracts';
import { type HeaderKey, onMethod, readIdempotencyKey } from '@aviso/rest';
import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import type { FastifyRequest } from 'fastify';
import { fingerprint } from './fingerprint';

/** A request that carries an `Idempotency-Key`. */
export interface KeyedRequest extends HeaderKey {
  /** The route with the ids in its path, so that one key can be used for the same action on two resources. */
  readonly route: string;
  readonly fingerprint: string;
  readonly caller: Caller;
}

const describeHeader = ApiHeader({
  name: 'Idempotency-Key',
  required: false,
  schema: { type: 'string', maxLength: LIMITS.idempotencyKeyLength },
  description:
    'Repeating the request with this key gives the first answer for 24 hours, and does nothing more.',
});

/** The route's `KeyedRequest`, or `undefined` if the caller sent no key. */
export const Keyed = createParamDecorator(
  (_: unknown, context: ExecutionContext): KeyedRequest | undefined => {
    const { headers, caller } = callOf(context);
    const header = readIdempotencyKey(headers['idempotency-key']);
    if (!header) return undefined;
    return {
      ...header,
      caller,
      ...(context.getType() === 'http' ? ofRequest(context) : ofGrpcCall(context)),
    };
  },
  [onMethod(describeHeader)],
);

type Identity = Pick<KeyedRequest, 'route' | 'fingerprint'>;

function ofRequest(context: ExecutionContext): Identity {
  const { method, routeOptions, params, body } = context.switchToHttp().getRequest<FastifyRequest>();
  // A PATCH and a DELETE share a path. A POST goes unnamed, as it is in the answers that earlier versions keep.
  const verb = method === 'POST' ? '' : `${method} `;
  return {
    route: `${verb}${routeOptions.url} ${JSON.stringify(params)}`,
    fingerprint: fingerprint(body as Buffer | undefined),
  };
}

function ofGrpcCall(context: ExecutionContext): Identity {
  const message = context.switchToRpc().getData<{ $typeName: string; id?: string }>();
  return {
    route: `${message.$typeName} ${message.id ?? ''}`,
    fingerprint: fingerprint(Buffer.from(JSON.stringify(message))),
  };
}
