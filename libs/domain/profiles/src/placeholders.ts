import type { Environment } from '@aviso/contracts';
import type { Chat, Json, ProfileDefinition } from './definition';
import { localTimeWriter, unixSeconds, wallClock } from './local-time';

export interface ProfileEvent {
  readonly id: string;
  readonly type: string;
  readonly tenantId: string;
  /** The tenant that published it, if it is a copy for that tenant's partner. */
  readonly originTenantId?: string | null;
  readonly environment: Environment;
  readonly subject: string | null;
  readonly occurredAtMs: number;
  /** The bytes as published. */
  readonly data: Buffer;
}

export interface RequestFacts {
  readonly event: ProfileEvent;
  /** Counts from 1. */
  readonly attemptNumber: number;
  readonly sentAtMs: number;
  /** The delivery's place in its line, if the endpoint is ordered. */
  readonly sequence?: number | null;
  /** The current secret, followed by the previous one while that still signs after a roll. */
  readonly secrets: readonly string[];
  /** The endpoint's own body, in place of the profile's envelope. With `chat` it is the message's text. */
  readonly template?: Json | null;
  readonly chat?: Chat | null;
}

export type Placeholder = (attempt: RequestFacts) => string | number | boolean | null;
export type Placeholders = Readonly<Record<string, Placeholder>>;

/** An envelope may use only these, so every attempt at a delivery carries the same body. */
export function eventPlaceholders({
  time_zone = 'UTC',
  environment_codes,
}: Partial<ProfileDefinition>): Placeholders {
  const writeLocalTime = localTimeWriter(time_zone);
  return {
    id: ({ event }) => event.id,
    type: ({ event }) => event.type,
    tenant_id: ({ event }) => event.originTenantId ?? event.tenantId,
    subject: ({ event }) => event.subject,
    environment: ({ event }) => environment_codes?.[event.environment] ?? event.environment,
    livemode: ({ event }) => event.environment === 'live',
    occurred_at: ({ event }) => new Date(event.occurredAtMs).toISOString(),
    occurred_at_seconds: ({ event }) => `${wallClock(event.occurredAtMs)}Z`,
    occurred_at_local: ({ event }) => writeLocalTime(event.occurredAtMs),
    occurred_at_unix: ({ event }) => unixSeconds(event.occurredAtMs),
  };
}

/** Headers may use these as well. */
export const ATTEMPT_PLACEHOLDERS: Placeholders = {
  attempt: ({ attemptNumber }) => attemptNumber,
  sent_at_unix: ({ sentAtMs }) => unixSeconds(sentAtMs),
};
