import type { AdmittedRequest, Caller } from '@aviso/access';
import { LIMITS } from '@aviso/contracts';
import { readIdempotencyKey } from '@aviso/rest';
import { createParamDecorator, type ExecutionContext } from '@nestjs/common';
import { ApiHeader } from '@nestjs/swagger';
import { fingerprint } from './fingerprint';

/** A request that carries an `Idempotency-Key`. */
export interface KeyedRequest {
  readonly key: string;
  /** With the ids in its path, so one key may serve the same action on two resources. */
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
    const { headers, routeOptions, params, body, caller } = context
      .switchToHttp()
      .getRequest<AdmittedRequest>();
    const key = readIdempotencyKey(headers['idempotency-key']);
    if (key === undefined) return undefined;
    const route = `${routeOptions.url} ${JSON.stringify(params)}`;
    return { key, route, fingerprint: fingerprint(body as Buffer | undefined), caller };
  },
  [
    (controller, method = '') =>
      describeHeader(controller, method, { value: Reflect.get(controller, method) }),
  ],
);
