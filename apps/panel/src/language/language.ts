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

/** The browser's own region of the language, for dates and numbers. */
export function locale(): string {
  return (
    navigator.languages.find((tag) => /^(en|es)-[A-Z\d]{2,3}$/.test(tag) && tag.startsWith(language.get())) ??
    language.get()
  );
}
