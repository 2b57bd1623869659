/** How one reader is spoken to: in English or Spanish, with its region's numbers and its own time of day. */
export class Voice {
  private readonly times: Intl.DateTimeFormat;

  constructor(
    readonly locale: string,
    readonly timeZone: string,
  ) {
    this.times = new Intl.DateTimeFormat(locale, { dateStyle: 'long', timeStyle: 'short', timeZone });
  }

  say(english: string, spanish: string): string {
    return this.locale.startsWith('es') ? spanish : english;
  }

  number(value: number): string {
    return value.toLocaleString(this.locale);
  }

  time(at: Date): string {
    return this.times.format(at);
  }
}

/** Somebody's own text as a short line. Line breaks and marks of direction could otherwise pass it off as the message's. */
export function asOneLine(text: string, mostCharacters: number): string {
  const characters = [...text.replace(/[\s\p{Cc}\p{Bidi_Control}]+/gu, ' ').trim()];
  return characters.length > mostCharacters
    ? `${characters.slice(0, mostCharacters - 1).join('')}…`
    : characters.join('');
}
