import type { Rule } from './rules';

export const MOST_CONTACTS = 20;
const LONGEST_ADDRESS = 254;

/** RFC 5322's dot-atom. Quoted and non-ASCII local parts are left out, since many mail servers refuse them. */
const LOCAL_PART = /^(?=.{1,64}$)[\w!#$%&'*+/=?^`{|}~-]+(\.[\w!#$%&'*+/=?^`{|}~-]+)*$/;
const DOMAIN = /^((?!-)[a-z\d-]{1,63}(?<!-)\.)+[a-z][a-z\d-]{1,62}$/;
/** An entry of a list. A comma or a semicolon between quotes belongs to a name. */
const ENTRY = /(?:"[^"]*"|[^,;])+/g;
const NAMED_ADDRESS = /^(?:"[^"]*"\s*|[^<>@"]*)<([^<>]*)>$/;

/** One bare address, with its domain in lower case and in ASCII. It holds nothing that could end a header or a command. */
export function readMailAddress(text: string): string | undefined {
  const [, local = '', domain = ''] = /^(?:mailto:)?([^@]+)@([\p{L}\p{M}\d.-]+)$/iu.exec(text.trim()) ?? [];
  if (!LOCAL_PART.test(local) || !URL.canParse(`http://${domain}`)) return undefined;
  const { hostname } = new URL(`http://${domain}`);
  const address = `${local}@${hostname}`;
  return DOMAIN.test(hostname) && address.length <= LONGEST_ADDRESS ? address : undefined;
}

/** The addresses in a text as it is copied from a mail program, such as `Ana <ana@acme.example>; luis@acme.example`. */
function addressesIn(text: unknown): (string | undefined)[] {
  if (typeof text !== 'string' || text.length > MOST_CONTACTS * LONGEST_ADDRESS) return [undefined];
  // Copying from a page or a chat brings invisible marks along.
  const visible = text.replace(/\p{Cf}/gu, '').trim();
  if (/\p{Cc}/u.test(visible)) return [undefined];
  const entries = (visible.match(ENTRY) ?? []).map((entry) => entry.trim()).filter(Boolean);
  if (entries.length === 0) return [undefined];
  return entries.map((entry) => readMailAddress(NAMED_ADDRESS.exec(entry)?.[1] ?? entry));
}

/** A list that `contactsRule` has passed, as it is stored: bare addresses, each once. */
export function tidyContacts(texts: readonly string[]): string[] {
  const addresses = texts.flatMap(addressesIn).filter((address) => address !== undefined);
  const folded = addresses.map((address) => address.toLowerCase());
  return addresses.filter((address, index) => folded.indexOf(address.toLowerCase()) === index);
}

export const contactsRule: Rule = (value) => {
  if (!Array.isArray(value)) return 'must be a list of mail addresses';
  const tooMany = `must hold at most ${MOST_CONTACTS} addresses`;
  if (value.length > MOST_CONTACTS) return tooMany;
  const addresses = value.flatMap(addressesIn);
  if (addresses.length > MOST_CONTACTS) return tooMany;
  const place = addresses.indexOf(undefined) + 1;
  return place === 0
    ? undefined
    : `must hold addresses such as ana@example.com, with no accents before the @, and number ${place} is not one`;
};
