import { STAFF_ROLES, type StaffRole } from '@aviso/contracts';
import * as format from './formats';
import type { Variables } from './variables';

export interface StaffSignInSettings {
  readonly issuer: string;
  readonly clientId: string;
  readonly clientSecret: string;
  readonly clientAuthentication: 'client_secret_basic' | 'client_secret_post';
  /** Separated by spaces, as the issuer is sent them. */
  readonly scope: string;
  readonly roleClaim: string;
  /** Each value of the role claim that gives a role, and that role. */
  readonly grants: readonly { readonly value: string; readonly role: StaffRole }[];
  readonly sessionMs: number;
}

/** Over plain HTTP, whoever is on the path could answer in the issuer's place, and sign in as an admin. */
const issuer: format.Format<string> = {
  expected:
    'an https:// URL such as https://login.example.com/realms/staff, or an http:// one on this machine',
  parse(text) {
    // Issuers' consoles often show the address of the discovery document, which is under the issuer's own.
    const base = text.replace(/\/\.well-known\/openid-configuration$/, '');
    const url = format.httpUrl.parse(base) && new URL(base);
    if (!url || url.search || url.hash || url.username) return undefined;
    return url.protocol === 'https:' || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)
      ? base
      : undefined;
  },
};

const grants: format.Format<StaffSignInSettings['grants']> = {
  expected: `pairs separated by commas, such as Help desk=support,platform=admin, whose roles are ${STAFF_ROLES.join(', ')}`,
  parse(text) {
    const pairs = text.split(',').filter((pair) => pair.trim() !== '');
    const read = pairs.flatMap((pair) => {
      const [, value, name = ''] = /^(.*\S)\s*=\s*(\w+)$/.exec(pair.trim()) ?? [];
      const role = format.oneOf(...STAFF_ROLES).parse(name);
      return value && role ? [{ value, role }] : [];
    });
    return read.length > 0 && read.length === pairs.length ? read : undefined;
  },
};

/** Setting any of the variables turns sign-in on, so that an incomplete set is reported and not ignored. */
export function readStaffSignInSettings(variables: Variables): StaffSignInSettings | undefined {
  if (!variables.hasAny('AVISO_STAFF_OIDC_')) return undefined;
  const text = (name: string, expected: string): string =>
    variables.required(name, { ...format.anyText, expected });
  const scopes = variables.list('AVISO_STAFF_OIDC_SCOPES', format.anyText);
  return {
    issuer: variables.required('AVISO_STAFF_OIDC_ISSUER', issuer),
    clientId: text('AVISO_STAFF_OIDC_CLIENT_ID', "Aviso's client id at the issuer"),
    clientSecret: text('AVISO_STAFF_OIDC_CLIENT_SECRET', "that client's secret"),
    clientAuthentication:
      variables.optional(
        'AVISO_STAFF_OIDC_CLIENT_AUTH',
        format.oneOf('client_secret_basic', 'client_secret_post'),
      ) ?? 'client_secret_basic',
    scope: [...new Set(['openid', ...(scopes.length > 0 ? scopes : ['profile', 'email'])])].join(' '),
    roleClaim: text(
      'AVISO_STAFF_OIDC_ROLE_CLAIM',
      "the claim that holds a person's roles or groups, such as roles",
    ),
    grants:
      variables.optional('AVISO_STAFF_OIDC_ROLES', grants) ??
      STAFF_ROLES.map((role) => ({ value: role, role })),
    sessionMs: variables.optional('AVISO_STAFF_OIDC_SESSION', format.durationMs('1s', '7d')) ?? 8 * 3_600_000,
  };
}
