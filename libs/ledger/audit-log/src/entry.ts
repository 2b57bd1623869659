import type { Environment } from '@aviso/contracts';
import type { AuditAction } from './actions';

export const ACTOR_KINDS = ['admin', 'staff', 'key', 'token', 'panel_link', 'command', 'system'] as const;

/** Who did something, as they were named at the time. For a panel link, `id` and `name` are those of its maker. */
export interface AuditActor {
  readonly kind: (typeof ACTOR_KINDS)[number];
  readonly id: string;
  readonly name?: string | null;
  readonly role?: string | null;
  /** Whom a panel link was made for. It is only what the link's maker said. */
  readonly user?: string | null;
}

/** Ids, counts, times and the names of fields. Never a secret, a payload, a header's value or a URL. */
export type AuditDetails = Readonly<
  Record<string, string | number | boolean | readonly string[] | null | undefined>
>;

/** What was done. A tenant can read it only if it names both the tenant and an environment. */
export interface Deed {
  readonly action: AuditAction;
  readonly tenantId?: string | null;
  readonly environment?: Environment | null;
  /** The id of what it was done to. */
  readonly target?: string | null;
  readonly details?: AuditDetails;
}

export interface NewAuditEntry extends Deed {
  readonly actor: AuditActor;
}
