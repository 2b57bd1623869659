import {
  ACTOR_KINDS,
  AUDIT_ACTIONS,
  type AuditAction,
  type AuditActor,
  type AuditDetails,
} from '@aviso/audit-log';
import {
  type Environment,
  environmentRule,
  ENVIRONMENTS,
  LIMITS,
  oneOfRule,
  STAFF_ROLES,
  tenantIdRule,
  textRule,
} from '@aviso/contracts';
import { OptionalField, PageOf, PageQuery, queryTimeRule } from '@aviso/rest';
import { ApiProperty } from '@nestjs/swagger';

export class AuditQuery extends PageQuery {
  @OptionalField(textRule(512), {
    description:
      "An actor's id, or its whole name in any case and with or without accents. It also finds what the actor's panel links did.",
  })
  actor?: string;

  @OptionalField(oneOfRule(AUDIT_ACTIONS), { enum: AUDIT_ACTIONS })
  action?: AuditAction;

  @OptionalField(tenantIdRule)
  tenant_id?: string;

  @OptionalField(environmentRule, { enum: ENVIRONMENTS })
  environment?: Environment;

  @OptionalField(textRule(LIMITS.subjectLength))
  target?: string;

  @OptionalField(queryTimeRule, { format: 'date-time', description: 'At this time or later.' })
  since?: string;

  @OptionalField(queryTimeRule, { format: 'date-time', description: 'Before this time.' })
  until?: string;
}

export class AuditEntryView {
  @ApiProperty() id!: string;
  @ApiProperty() occurred_at!: Date;
  @ApiProperty({
    description: "The name of the key or the person, or a panel link's `user`. Failing those, `actor_id`.",
  })
  actor!: string;
  @ApiProperty({ description: 'For a panel link, the id of its maker.' }) actor_id!: string;
  @ApiProperty({ type: String, enum: ACTOR_KINDS }) actor_kind!: AuditActor['kind'];
  @ApiProperty({
    type: String,
    enum: STAFF_ROLES,
    nullable: true,
    description: "That of staff, or of a panel link's maker.",
  })
  actor_role!: string | null;
  @ApiProperty({
    type: String,
    nullable: true,
    description: "For a panel link, its maker's name or else id.",
  })
  made_by!: string | null;
  @ApiProperty({ type: String, enum: AUDIT_ACTIONS, description: 'Later versions may add actions.' })
  action!: AuditAction;
  @ApiProperty({ type: String, nullable: true }) tenant_id!: string | null;
  @ApiProperty({ type: String, enum: ENVIRONMENTS, nullable: true }) environment!: Environment | null;
  @ApiProperty({ type: String, nullable: true, description: 'The id of what it was done to.' })
  target!: string | null;
  @ApiProperty({
    type: 'object',
    additionalProperties: true,
    description: 'Ids, counts, times and the names of changed fields.',
  })
  details!: AuditDetails;
}

export class AuditPage extends PageOf(AuditEntryView) {
  @ApiProperty({
    description:
      "No more entries will appear from before this time. To collect every entry, give the first page's as the next `since`.",
  })
  complete_until!: Date;
}
