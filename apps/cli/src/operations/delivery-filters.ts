import type { OptionsOf, Schemas } from '@aviso/client';
import { type Command, Option } from 'commander';
import { parseFilled, parseTime, TIME_HELP } from '../client/arguments';

export interface FilterFlags extends Partial<
  Record<'endpoint' | 'event' | 'subject' | 'origin' | 'type' | 'since' | 'until', string>
> {
  readonly status?: Schemas['DeliveryView']['status'];
}

/** Adds the flags that choose deliveries. */
export function withFilters(command: Command): Command {
  return command
    .addOption(new Option('--status <status>', 'in this state').choices(['pending', 'delivered', 'failed']))
    .option('--endpoint <id>', 'to this endpoint', parseFilled)
    .option('--event <id>', 'of this event', parseFilled)
    .option('--subject <subject>', 'about this document', parseFilled)
    .option('--origin <tenant>', "for a partner: of this taxpayer's events", parseFilled)
    .option('--type <type>', 'of this exact event type', parseFilled)
    .option('--since <time>', TIME_HELP, parseTime)
    .option('--until <time>', 'likewise', parseTime);
}

export function filterQuery({
  endpoint,
  event,
  origin,
  ...others
}: FilterFlags): OptionsOf<'GET /v1/deliveries'>['query'] {
  return { ...others, endpoint_id: endpoint, event_id: event, origin_tenant_id: origin };
}
