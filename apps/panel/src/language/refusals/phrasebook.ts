import { ACCESS } from './access';
import { CHOOSING } from './choosing';
import { DESTINATIONS } from './destinations';
import { KEYS } from './keys';
import { RECORDS } from './records';
import { REQUESTS } from './requests';
import { SENDING } from './sending';
import { SIGN_IN } from './sign-in';
import { VALUES } from './values';

/**
 * The API refuses only in English. These are the phrases of which it makes its messages, each as it stands in the source,
 * with its Spanish. `tools/checks/src/spanish.spec.ts` fails when a phrase is on one side only.
 *
 * Where the source has `${…}`, the English has a slot, which the Spanish places by writing `<name>`:
 * - `<name>` is any text, such as a limit or what the user typed. `specifics.ts` rewrites those of a few names.
 * - `<+name>` is another phrase, or else bare values such as `"a b", 12`.
 * - `<?name>` is another phrase, or nothing.
 *
 * A field's fault is shown alone under its field, or after the field's label and a colon. Its Spanish must therefore not
 * depend on the gender or number of that label.
 */
export const PHRASEBOOK: Readonly<Record<string, string>> = {
  ...VALUES,
  ...DESTINATIONS,
  ...ACCESS,
  ...CHOOSING,
  ...SENDING,
  ...REQUESTS,
  ...RECORDS,
  ...SIGN_IN,
  ...KEYS,
};

export const SLOT = /<([+?]?)(\w+)>/g;
