import { Languages, SunMoon } from 'lucide-react';
import type { ReactNode } from 'react';
import { language, say } from '../language/language';
import { browserStorage } from '../storage';

const THEME = 'aviso.theme';

/** Applies the theme that the user has chosen, or the system's if there is none. */
export function applyTheme(): void {
  document.documentElement.dataset.theme = browserStorage.getItem(THEME) ?? 'system';
}

function toggleTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  browserStorage.setItem(THEME, (browserStorage.getItem(THEME) ?? system) === 'dark' ? 'light' : 'dark');
  applyTheme();
}

export function Preferences({ children }: { children?: ReactNode }): ReactNode {
  const other = language.get() === 'es' ? 'en' : 'es';
  const theme = say('Switch between light and dark', 'Cambiar entre claro y oscuro');
  return (
    <div className="preferences">
      <button className="quiet" lang={other} onClick={() => language.set(other)}>
        <Languages />
        <span className="wide-only">{say('Español', 'English')}</span>
      </button>
      <button className="quiet" aria-label={theme} title={theme} onClick={toggleTheme}>
        <SunMoon />
      </button>
      {children}
    </div>
  );
}
