import type { Schemas } from '../api/client';
import { adoptLocale } from '../language/language';
import { browserStorage, tabStorage } from '../storage';
import { createStore } from '../store';

const RETURN_URL = 'aviso.return-url';
/** Names the last link whose locale was followed, by the time at which it expires. */
const FOLLOWED = 'aviso.language.link';

/** Where the tab's link says that its holder came from. It outlasts the link, for that is when the way back is needed. */
export const returnUrl = createStore<string | null>(tabStorage.getItem(RETURN_URL), (url) =>
  url ? tabStorage.setItem(RETURN_URL, url) : tabStorage.removeItem(RETURN_URL),
);

/** Does what the maker of the caller's link asked for. A locale is followed once, so that the reader can still choose. */
export function followLinkWishes({ locale, return_url, expires_at }: Schemas['CallerView']): void {
  returnUrl.set(return_url);
  if (!locale || browserStorage.getItem(FOLLOWED) === `${locale} ${expires_at}`) return;
  browserStorage.setItem(FOLLOWED, `${locale} ${expires_at}`);
  adoptLocale(locale);
}
