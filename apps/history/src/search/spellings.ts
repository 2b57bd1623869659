const PADDING = /^[\s\p{Cf}]+|[\s\p{Cf}]+$/gu;
/** What a copy from a PDF, a log or a spreadsheet leaves in and around an id. */
const CLUTTER = /[\s\p{Cf}"'{}]/gu;
/** The quotes of JSON, a spreadsheet, a chat or a word processor, and the comma or full stop that came with them. */
const QUOTED = /^["'`“‘«](.+)["'`”’»][,.;]?$/su;
const UUID = /^([0-9a-f]{8})-?([0-9a-f]{4})-?([0-9a-f]{4})-?([0-9a-f]{4})-?([0-9a-f]{12})$/;
const OWN_ID = /^(dlv|evt)_[0-9a-f]{32}$/;

/**
 * The ids that a pasted text may stand for, the most literal first. Ids are compared exactly, so only those whose case and
 * spaces cannot matter, which are UUIDs and the ids that Aviso makes, are tried in other spellings.
 */
export function spellingsOf(text: string): string[] {
  const trimmed = text.replace(PADDING, '');
  const unquoted = unquote(trimmed);
  const compact = unquoted.replace(CLUTTER, '');
  const lower = compact.toLowerCase();
  const uuid = UUID.exec(lower)?.slice(1).join('-');
  const others = uuid ? [compact, uuid, uuid.toUpperCase(), lower, lower.toUpperCase()] : [];
  return [...new Set([text, trimmed, unquoted, ...others, ...(OWN_ID.test(lower) ? [lower] : [])])];
}

/** For a search of every tenant, where each spelling costs much. It does not try the spaces and quotes around an id. */
export function likelySpellingsOf(text: string): string[] {
  return spellingsOf(unquote(text.replace(PADDING, '')));
}

function unquote(text: string): string {
  return QUOTED.exec(text)?.[1]?.replace(PADDING, '') ?? text;
}
