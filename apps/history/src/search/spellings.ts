const PADDING = /^[\s\p{Cf}]+|[\s\p{Cf}]+$/gu;
/** What a copy from a PDF, a log or a spreadsheet leaves in and around an id. */
const CLUTTER = /[\s\p{Cf}"'{}]/gu;
const UUID = /^([0-9a-f]{8})-?([0-9a-f]{4})-?([0-9a-f]{4})-?([0-9a-f]{4})-?([0-9a-f]{12})$/;
const OWN_ID = /^(dlv|evt)_[0-9a-f]{32}$/;

/**
 * The ids that a pasted text may stand for, the most literal first. Ids are compared exactly, so only those whose case and
 * spaces cannot matter, which are UUIDs and the ids that Aviso makes, are tried in other spellings.
 */
export function spellingsOf(text: string): string[] {
  const compact = text.replace(CLUTTER, '');
  const lower = compact.toLowerCase();
  const uuid = UUID.exec(lower)?.slice(1).join('-');
  const others = uuid ? [compact, uuid, uuid.toUpperCase(), lower, lower.toUpperCase()] : [];
  return [...new Set([text, text.replace(PADDING, ''), ...others, ...(OWN_ID.test(lower) ? [lower] : [])])];
}
