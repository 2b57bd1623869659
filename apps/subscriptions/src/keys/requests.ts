import { type Scope, SCOPES } from '@aviso/access';
import {
  type Environment,
  environmentRule,
  ENVIRONMENTS,
  type FieldFault,
  matchRule,
  oneOfRule,
  type Rule,
  STAFF_ROLES,
  type StaffRole,
  tenantIdRule,
  textRule,
  timeRule,
} from '@aviso/contracts';
import { OptionalField, PageQuery } from '@aviso/rest';

export const scopesRule: Rule = (value) =>
  Array.isArray(value) && value.length > 0 && value.every((scope: Scope) => SCOPES.includes(scope))
    ? undefined
    : `must be a list of one or more of ${SCOPES.join(', ')}`;

/** A key may be whatever an `Authorization` header can carry. Space that was pasted around it is dropped later. */
const keyRule = matchRule(/^\s*[!-~][ -~]{0,1023}\s*$/, 'up to 1024 printable ASCII characters');
const hashRule = matchRule(/^\s*[0-9a-f]{64}\s*$/i, "the key's SHA-256, as 64 hexadecimal digits");

export class CreateKey {
  @OptionalField(textRule(200), { type: String, description: 'Who holds the key. The audit log shows it.' })
  name?: string | null;

  @OptionalField(oneOfRule(STAFF_ROLES), {
    type: String,
    enum: STAFF_ROLES,
    description: 'In place of `scopes`, for staff. It holds in every tenant.',
  })
  role?: StaffRole | null;

  @OptionalField(tenantIdRule, { type: String, description: 'Left out for a publisher key or a staff key.' })
  tenant_id?: string | null;

  @OptionalField(environmentRule, {
    type: String,
    enum: ENVIRONMENTS,
    description: 'A tenant key needs one. A publisher key without one publishes to both.',
  })
  environment?: Environment | null;

  @OptionalField(scopesRule, {
    type: String,
    enum: SCOPES,
    isArray: true,
    description: 'Required, unless the key has a `role`.',
  })
  scopes?: Scope[] | null;

  @OptionalField(timeRule, { type: String, format: 'date-time', description: 'By default it never expires.' })
  expires_at?: string | null;

  @OptionalField(keyRule, { type: String, description: 'A key from another system, to go on working here.' })
  key?: string | null;

  @OptionalField(hashRule, { type: String, description: 'In place of `key`, when only its hash was kept.' })
  key_sha256?: string | null;
}

export class KeyQuery extends PageQuery {
  @OptionalField(tenantIdRule)
  tenant_id?: string;

  @OptionalField(oneOfRule(['true']), {
    type: String,
    enum: ['true'],
    description: 'Only the keys of staff.',
  })
  staff?: string;
}

/** Finds fields that have each passed their own rule, but cannot be used together. */
export function combinationFaults(request: CreateKey): FieldFault[] {
  const faults = request.role ? staffFaults(request) : scopeFaults(request);
  if (request.key && request.key_sha256)
    faults.push({ field: 'key_sha256', message: 'must be left out when key is given' });
  return faults;
}

function staffFaults(request: CreateKey): FieldFault[] {
  return (['scopes', 'tenant_id', 'environment'] as const)
    .filter((field) => request[field])
    .map((field) => ({
      field,
      message: 'must be left out when role is given: a role holds in every tenant',
    }));
}

function scopeFaults({ tenant_id, environment, scopes }: CreateKey): FieldFault[] {
  if (!scopes) return [{ field: 'scopes', message: 'is required, unless role is given' }];
  const faults: FieldFault[] = [];
  if (tenant_id && !environment) {
    faults.push({ field: 'environment', message: 'is required for a tenant key: "test" or "live"' });
  }
  if (tenant_id && scopes.includes('events:publish')) {
    faults.push({
      field: 'scopes',
      message: 'must not hold events:publish, which is for keys with no tenant_id',
    });
  }
  if (!tenant_id && scopes.some((scope) => scope !== 'events:publish')) {
    faults.push({ field: 'tenant_id', message: 'is required for any scope but events:publish' });
  }
  return faults;
}
