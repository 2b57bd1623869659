import { LIMITS } from './limits';
import { textRule } from './rules';

const estadoRule = textRule(LIMITS.estadoLength);

/** What a subject is listed under while this is its latest data. An `estado` that breaks the rule refuses no event, and counts as none. */
export function estadoOf({ estado }: { readonly estado?: unknown }): string | undefined {
  return estadoRule(estado) ? undefined : (estado as string);
}
