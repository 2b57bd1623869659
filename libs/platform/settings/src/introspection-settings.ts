import { type ClaimNames, readClaimNames } from './claim-names';
import * as format from './formats';
import type { Variables } from './variables';

const PREFIX = 'AVISO_INTROSPECTION_';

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
  expected: `an https:// or http:// URL with no user or password, which go in ${PREFIX}CLIENT_ID and ${PREFIX}CLIENT_SECRET`,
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
  if (!variables.hasAny(PREFIX)) return undefined;
  return {
    url: variables.required(`${PREFIX}URL`, address),
    authorization: readAuthorization(variables),
    audience: variables.optional(`${PREFIX}AUDIENCE`, format.anyText),
    keyPrefixes: variables.list(`${PREFIX}KEY_PREFIXES`, format.anyText),
    cacheMs: variables.optional(`${PREFIX}CACHE`, format.durationMs('1s', '10m')) ?? 30_000,
    ...readClaimNames(variables, PREFIX),
  };
}

function readAuthorization(variables: Variables): string | undefined {
  const token = variables.optional(`${PREFIX}TOKEN`, bearerToken);
  if (!variables.hasAny(`${PREFIX}CLIENT_`)) return token && `Bearer ${token}`;
  if (token) return variables.refuse(`${PREFIX}TOKEN is set, and so is a client. Keep one of them.`);
  const client = [
    variables.required(`${PREFIX}CLIENT_ID`, { ...format.anyText, expected: "Aviso's client id there" }),
    variables.required(`${PREFIX}CLIENT_SECRET`, { ...format.anyText, expected: "that client's secret" }),
  ];
  // RFC 6749, section 2.3.1, has both parts percent-encoded before they are joined.
  return `Basic ${btoa(client.map(encodeURIComponent).join(':'))}`;
}
