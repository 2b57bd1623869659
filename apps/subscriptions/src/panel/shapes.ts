import { type Permission, PERMISSIONS, type Scope, SCOPES, TENANT_SCOPES } from '@aviso/access';
import {
  DESTINATION_TYPES,
  type Environment,
  ENVIRONMENTS,
  integerRule,
  localeRule,
  textRule,
  type Rule,
  STAFF_ROLES,
  type StaffRole,
} from '@aviso/contracts';
import { profileNameRule } from '@aviso/endpoints';
import { OptionalField, PageOf } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';

export const DEFAULT_LINK_SECONDS = 60 * 60;
const LONGEST_LINK_SECONDS = 24 * 60 * 60;
const nullable = true;

const scopesRule: Rule = (value) =>
  Array.isArray(value) && value.length > 0 && value.every((scope) => TENANT_SCOPES.includes(scope))
    ? undefined
    : `must be a list of one or more of ${TENANT_SCOPES.join(', ')}`;

const userRule: Rule = (value) =>
  textRule(200)(value) ?? (/^\s*$|\p{Cc}/u.test(value as string) ? 'must be a name on one line' : undefined);

/** The panel makes a link of it, so a scheme such as `javascript:` would run there. */
const returnUrlRule: Rule = (value) => {
  const fault = textRule(2048)(value);
  if (fault) return fault;
  const url = URL.parse(value as string);
  const isWebPage = url && ['https:', 'http:'].includes(url.protocol) && !url.username && !url.password;
  return isWebPage ? undefined : 'must be a whole https:// or http:// URL, with no user or password';
};

export class CreatePanelLink {
  @OptionalField(scopesRule, {
    type: String,
    enum: TENANT_SCOPES,
    isArray: true,
    description: "By default, all of its maker's.",
  })
  scopes?: Scope[] | null;

  @OptionalField(integerRule(1, LONGEST_LINK_SECONDS), { type: 'integer', default: DEFAULT_LINK_SECONDS })
  expires_in_seconds?: number | null;

  @OptionalField(userRule, {
    type: String,
    maxLength: 200,
    description: 'Whom the link is for. The panel and the audit log show it.',
  })
  user?: string | null;

  @OptionalField(localeRule, {
    type: String,
    description: 'The language in which the panel opens: `en` or `es`, alone or with a region as in `es-SV`.',
  })
  locale?: string | null;

  @OptionalField(returnUrlRule, {
    type: String,
    maxLength: 2048,
    description: 'The page to which the panel offers a way back.',
  })
  return_url?: string | null;
}

export class PanelLinkView {
  @ApiProperty({ description: 'The admin can revoke the link by it.' }) id!: string;
  @ApiProperty({ description: 'Whoever has it is signed in until it expires.' }) url!: string;
  @ApiProperty({ format: 'date-time' }) expires_at!: string;
}

export class ListedPanelLink {
  @ApiProperty() id!: string;
  @ApiProperty({ description: "A key's id, `oauth:`, `vouched:` or `oidc:` and a subject, or `admin`." })
  made_by!: string;
  @ApiProperty({ type: String, nullable }) user!: string | null;
  @ApiProperty({ type: String, enum: TENANT_SCOPES, isArray: true }) scopes!: readonly string[];
  @ApiProperty({ format: 'date-time' }) created_at!: string;
  @ApiProperty({ format: 'date-time' }) expires_at!: string;
}

export class PanelLinkPage extends PageOf(ListedPanelLink) {}

export class CallerView {
  @ApiProperty({ type: String, enum: ['admin', 'staff', 'tenant'] }) kind!: 'admin' | 'staff' | 'tenant';
  @ApiProperty({ description: "As an endpoint's changes and the audit log give it." }) id!: string;
  @ApiProperty({
    type: String,
    nullable,
    description: "A key's or a person's name, or a panel link's `user`.",
  })
  name!: string | null;
  @ApiProperty({ type: String, enum: STAFF_ROLES, nullable, description: 'Null for a tenant.' })
  role!: StaffRole | null;
  @ApiProperty({ type: String, nullable }) tenant_id!: string | null;
  @ApiProperty({ type: String, nullable }) tenant_name!: string | null;
  @ApiProperty({ type: String, enum: ENVIRONMENTS, nullable }) environment!: Environment | null;
  @ApiProperty({ type: String, enum: SCOPES, isArray: true }) scopes!: readonly string[];
  @ApiProperty({
    type: String,
    enum: PERMISSIONS,
    isArray: true,
    description: 'All that its role or scopes allow.',
  })
  permissions!: readonly Permission[];
  @ApiProperty({ type: Date, nullable }) expires_at!: Date | null;
  @ApiProperty({ type: String, nullable, description: "A panel link's." }) locale!: string | null;
  @ApiProperty({ type: String, nullable, description: "A panel link's." }) return_url!: string | null;
}

export class ProfilesQuery {
  @OptionalField(profileNameRule, {
    type: String,
    description:
      "A profile to list even if it is no longer on offer, as long as one of the tenant's endpoints has it.",
  })
  including?: string;
}

export class ProfileView {
  @ApiProperty() name!: string;
  @ApiProperty({ type: [String] }) retry_schedule!: readonly string[];
  @ApiProperty({ description: 'Whether a secret can be read again after it was made.' })
  reveals_secret!: boolean;
  @ApiProperty({ description: 'Whether a roll takes `overlap_seconds`.' }) allows_overlap!: boolean;
  @ApiProperty({ description: 'Whether `signing` may be `ed25519`.' }) allows_ed25519!: boolean;
}

export class ProfileList {
  @ApiProperty({ type: [ProfileView] }) data!: ProfileView[];
}

export class DestinationTypeList {
  @ApiProperty({ type: String, enum: DESTINATION_TYPES, isArray: true }) data!: readonly string[];
}
