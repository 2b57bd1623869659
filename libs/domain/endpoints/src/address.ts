import type { OAuth2Client } from '@aviso/contracts';
import type { Sealer } from './options/sealing';

/** An endpoint's URL as it is stored. Its query may hold a credential, so only what precedes that is in the clear. */
export interface Address {
  readonly sealed_url: string;
  readonly url_without_query: string;
}

/** What stands for a path that is a credential. No real path ends so, since a URL's own would be percent-encoded. */
export const HIDDEN_PATH = '/…';

export function sealAddress(sealer: Sealer, url: string, isChat = false): Address {
  return { sealed_url: sealer.seal(url), url_without_query: openPartOf(url, isChat) };
}

/** The address after an edit, which may give a `url`. */
export function revisedAddress(
  sealer: Sealer,
  before: Address,
  url: string | undefined,
  isChat: boolean,
): Address {
  const urlBefore = sealer.open(before.sealed_url);
  if (url !== undefined && url !== urlBefore) return sealAddress(sealer, url, isChat);
  return {
    // Sealing the same URL again would give another text, and the decider would take that for a move.
    sealed_url: before.sealed_url,
    // A chat's path is still a credential after `chat` is switched off, so what was hidden stays hidden.
    url_without_query: isChat ? openPartOf(urlBefore, isChat) : before.url_without_query,
  };
}

/** An endpoint as it is shown to whoever may read no secret: without what in its URLs can be a credential. */
export function withOpenUrls<
  Shown extends { readonly oauth2?: OAuth2Client | null; readonly chat: string | null },
>(shown: Shown, { url_without_query: url }: Address): Shown & { url: string } {
  // A chat endpoint that an earlier release saved still has its path in the column.
  return { ...withoutTokenQuery(shown), url: shown.chat ? openPartOf(url, true) : url };
}

/** The query of a token server's URL may hold a credential too, and is hidden wherever the endpoint's own is. */
export function withoutTokenQuery<Shown extends { readonly oauth2?: OAuth2Client | null }>(
  shown: Shown,
): Shown {
  const { oauth2 } = shown;
  return oauth2 ? { ...shown, oauth2: { ...oauth2, token_url: openPartOf(oauth2.token_url, false) } } : shown;
}

/** The part of a URL that may be shown and logged. In a chat service's URL even the path is a credential. */
function openPartOf(url: string, isChat: boolean): string {
  const { protocol, host, pathname } = new URL(url);
  return `${protocol}//${host}${isChat ? HIDDEN_PATH : pathname}`;
}
