import { browserStorage } from '../storage';
import { createStore } from '../store';

export type Language = 'en' | 'es';

const preferred = [browserStorage.getItem('aviso.language'), ...navigator.languages].map((tag) =>
  tag?.slice(0, 2),
);

export const language = createStore<Language>(
  preferred.find((tag) => tag === 'en' || tag === 'es') ?? 'en',
  (chosen) => {
    browserStorage.setItem('aviso.language', chosen);
    document.documentElement.lang = chosen;
  },
);
document.documentElement.lang = language.get();

/** Both languages stand side by side wherever there is text, so neither can fall behind. */
export function say(en: string, es: string): string {
  return language.get() === 'es' ? es : en;
}

/** Changes to a locale such as `es-SV`, whose region then goes before the browser's. */
export function adoptLocale(tag: string): void {
  browserStorage.setItem('aviso.locale', tag);
  language.set(tag.startsWith('es') ? 'es' : 'en');
}

/** The language with the reader's region of it, for dates and numbers. */
export function locale(): string {
  const tags = [browserStorage.getItem('aviso.locale') ?? '', ...navigator.languages];
  return (
    tags.find((tag) => /^(en|es)-[A-Z\d]{2,3}$/.test(tag) && tag.startsWith(language.get())) ?? language.get()
  );
}
