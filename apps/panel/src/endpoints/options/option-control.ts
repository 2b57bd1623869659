import type { ReactNode } from 'react';
import type { ApiError, DestinationType, Endpoint, EventType, Profile } from '../../api/client';
import type { Fault } from '../../api/faults';

/** The folded sections of the form. */
export type FoldName = 'destination' | 'more' | 'body' | 'access';

/** What the form is about, with the choices that have been made in it so far. */
export interface Situation {
  /** As it was when the form opened. It is undefined for a new endpoint. */
  readonly endpoint: Endpoint | undefined;
  readonly type: DestinationType;
  readonly profile: Profile | undefined;
  readonly offeredTypes: readonly DestinationType[];
  readonly eventTypes: readonly EventType[];
}

export interface ControlProps<Value> {
  readonly name: string;
  /** A new endpoint has no value yet. */
  readonly value: Value | undefined;
  readonly fault: Fault | undefined;
  /** The whole refusal, for an option of several fields that shows each fault at its own. */
  readonly refusal: ApiError | null;
  readonly situation: Situation;
}

/** How the panel edits and shows one option of an endpoint. */
export interface OptionControl<Value> {
  /** It is `more` if left out. */
  readonly fold?: FoldName;
  /** Narrow controls that follow each other share a row of the form. */
  readonly isNarrow?: boolean;
  /** Whether the form offers the option. It always does if this is left out. */
  appliesTo?(situation: Situation): boolean;
  /** The option's part of the form. */
  render(props: ControlProps<Value>): ReactNode;
  /** The option as the API takes it. Null asks for the default, and undefined keeps what is stored. */
  read(form: FormData, name: string): unknown;
  /**
   * For an option with several parts, which the API replaces whole. Given what `read` gave when the form opened and what
   * it gives now, this lays the parts that the user changed over the value that is stored by now.
   */
  rebase?(opened: Value, edited: Value, stored: Value): unknown;
  /** The option's line on the endpoint's page. A line with no value is left out. */
  fact(value: Value, endpoint: Endpoint): [label: string, value: ReactNode];
}

export function isWebhook({ type }: Situation): boolean {
  return type === 'webhook';
}
