import { claimAt, type Claims } from '@aviso/access';
import { printable, STAFF_ROLES, type StaffRole, textRule } from '@aviso/contracts';
import type { StaffSignInSettings } from '@aviso/settings';

const nameRule = textRule(200);

/** Somebody whom the issuer has signed in. */
export interface Person {
  readonly id: string;
  readonly name: string;
  /** Undefined if the issuer gives them none. */
  readonly role: StaffRole | undefined;
  readonly issuerSessionId: string | null;
}

/** An issuer never changes a subject nor gives it to somebody else, which cannot be said of an address. */
export function personIdOf(subject: string): string {
  return `oidc:${subject}`;
}

export function personOf(
  claims: Claims,
  { roleClaim, grants }: Pick<StaffSignInSettings, 'roleClaim' | 'grants'>,
): Person {
  // A value counts only whole. Splitting it at spaces would make an admin of everybody in "Facilities admin".
  const values = [claimAt(claims, roleClaim)].flat();
  const granted = grants.filter(({ value }) => values.includes(value)).map(({ role }) => role);
  return {
    id: personIdOf(String(claims.sub)),
    name: printable(nameIn(claims) ?? String(claims.sub)),
    role: STAFF_ROLES.findLast((role) => granted.includes(role)),
    issuerSessionId: typeof claims.sid === 'string' ? claims.sid : null,
  };
}

/** The audit log shows this name, so those that people can least easily choose for themselves come first. */
export function nameIn({ email, email_verified, preferred_username, name }: Claims): string | undefined {
  const isUnverified = String(email_verified) === 'false';
  return [isUnverified ? undefined : email, preferred_username, name].find(
    (each): each is string => !nameRule(each),
  );
}
