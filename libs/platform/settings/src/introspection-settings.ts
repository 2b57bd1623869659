import { type ClaimNames, readClaimNames } from './claim-names';
import * as format from './formats';
import type { Variables } from './variables';

export interface IntrospectionSettings extends ClaimNames {
  readonly url: string;
  /** The `Authorization` header by which Aviso makes itself known there. It holds a secret. */
  readonly authorization: string | undefined;
  /** A value that an answer's `aud` must hold. */
  readonly audience: string | undefined;
  /** Only a key that starts with one of these is asked about. An empty list means every key. */
  readonly keyPrefixes: readonly string[];
  /** How long an answer that vouches for a key is believed. */
  readonly cacheMs: number;
}

const address: format.Format<string> = {
  expected:
    'an https:// or http:// URL with no user or password, which go in AVISO_INTROSPECTION_CLIENT_ID and AVISO_INTROSPECTION_CLIENT_SECRET',
  secret: true,
  parse(text) {
    const url = format.httpUrl.parse(text) && new URL(text);
    return url && !url.username && !url.password ? text : undefined;
  },
};

const bearerToken: format.Format<string> = {
  expected: 'a token of ASCII characters without spaces',
  secret: true,
  parse: (text) => /^(?:Bearer\s+)?([!-~]+)$/i.exec(text)?.[1],
};

/** Setting any of the variables turns introspection on, so that an incomplete set is reported and not ignored. */
export function readIntrospectionSettings(variables: Variables): IntrospectionSettings | undefined {
  if (!variables.hasAny('AVISO_INTROSPECTION_')) return undefined;
  return {
    url: variables.required('AVISO_INTROSPECTION_URL', address),
    authorization: readAuthorization(variables),
    audience: variables.optional('AVISO_INTROSPECTION_AUDIENCE', format.anyText),
    keyPrefixes: variables.list('AVISO_INTROSPECTION_KEY_PREFIXES', format.anyText),
    cacheMs: variables.optional('AVISO_INTROSPECTION_CACHE', format.durationMs('1s', '10m')) ?? 30_000,
    ...readClaimNames(variables, [
      'AVISO_INTROSPECTION_TENANT_CLAIM',
      'AVISO_INTROSPECTION_ENVIRONMENT_CLAIM',
      'AVISO_INTROSPECTION_SCOPES_CLAIM',
      'AVISO_INTROSPECTION_DEFAULT_ENVIRONMENT',
    ]),
  };
}

function readAuthorization(variables: Variables): string | undefined {
  const token = variables.optional('AVISO_INTROSPECTION_TOKEN', bearerToken);
  if (!variables.hasAny('AVISO_INTROSPECTION_CLIENT_')) return token && `Bearer ${token}`;
  if (token)
    return variables.refuse('AVISO_INTROSPECTION_TOKEN is set, and so is a client. Keep one of them.');
  const client = [
    variables.required('AVISO_INTROSPECTION_CLIENT_ID', {
      ...format.anyText,
      expected: "Aviso's client id there",
    }),
    variables.required('AVISO_INTROSPECTION_CLIENT_SECRET', {
      ...format.anyText,
      expected: "that client's secret",
    }),
  ];
  // RFC 6749, section 2.3.1, has both parts percent-encoded before they are joined.
  return `Basic ${btoa(client.map(encodeURIComponent).join(':'))}`;
}
