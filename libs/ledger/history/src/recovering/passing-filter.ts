import type { EndpointForMatching } from '@aviso/directory';
import { FilteredData } from '@aviso/patterns';
import { filteringPauses } from '../reading/filtering';

/** The events whose data meets the endpoint's filter. */
export async function passingFilter<Event extends { readonly data: Buffer }>(
  { filter }: EndpointForMatching,
  events: Event[],
): Promise<Event[]> {
  if (filter === null) return events;
  const pause = filteringPauses();
  const passed: Event[] = [];
  for (const event of events) {
    if (new FilteredData(event.data.toString()).matches(filter)) passed.push(event);
    await pause();
  }
  return passed;
}
