const MAX_LOCATION_BYTES = 512;
const MAX_VALUE_BYTES = 100;

/** The ids by which a receiver finds a request in its own logs. Only the first of these that an answer has is kept. */
const REQUEST_IDS = ['x-request-id', 'request-id', 'x-correlation-id', 'x-amzn-requestid', 'cf-ray'] as const;
/** These tell who refused, and why. Most attempts succeed, so keeping them for those too would cost much and tell little. */
const OF_A_REFUSAL = ['content-type', 'date', 'retry-after', 'server'] as const;

export const KEPT_HEADERS = ['location', ...REQUEST_IDS, ...OF_A_REFUSAL] as const;

/** Where a query or a fragment starts, also in a URL that is escaped inside another, or where Java puts a session. */
const PRIVATE_PART = /[?#]|%3f|;jsessionid=/i;
const USER_AND_PASSWORD = /^([^/]*\/\/)[^/]*@/;
const ORIGIN = /^[^/]*\/\/[^/]*/;

interface Head {
  first(name: (typeof KEPT_HEADERS)[number]): string | undefined;
}

interface Circumstances {
  readonly isAccepted: boolean;
  readonly hasSecretPath?: boolean;
}

/** The headers of an answer that its attempt records. They are stored in the clear, and can never be taken out of the log. */
export function keptHeadersOf(
  head: Head,
  { isAccepted, hasSecretPath = false }: Circumstances,
): Record<string, string> {
  const kept: Record<string, string> = {};
  const location = head.first('location');
  if (location) kept.location = openPartOf(location, hasSecretPath);
  const requestId = REQUEST_IDS.find((name) => head.first(name));
  for (const name of [requestId, ...(isAccepted ? [] : OF_A_REFUSAL)]) {
    const value = name && head.first(name);
    if (name && value) kept[name] = textOf(value, MAX_VALUE_BYTES);
  }
  return kept;
}

/** A redirect often repeats the URL that was asked for, so it loses the same parts as that URL does when it is recorded. */
function openPartOf(location: string, hasSecretPath: boolean): string {
  const [start = ''] = location.split(PRIVATE_PART, 1);
  const open = start.replace(USER_AND_PASSWORD, '$1');
  if (!hasSecretPath) return textOf(open, MAX_LOCATION_BYTES);
  return `${textOf(ORIGIN.exec(open)?.[0] ?? '', MAX_LOCATION_BYTES)}/…`;
}

/** A value comes with one character for each byte. Control characters go, since PostgreSQL would refuse a NUL. */
function textOf(value: string, maxBytes: number): string {
  const text = Buffer.from(value.slice(0, maxBytes), 'latin1').toString();
  return text.replace(/\p{Cc}/gu, ' ') + (value.length > maxBytes ? '…' : '');
}
