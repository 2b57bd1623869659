import { useEffect } from 'react';
import { say } from '../language/language';

function askFirst(event: Event): void {
  const question = say(
    'If you leave now, you may never see the new secret. Leave anyway?',
    'Si sales ahora, puede que nunca veas el nuevo secreto. ¿Salir de todos modos?',
  );
  if (!confirm(question)) event.preventDefault();
}

function isLink({ target }: Event): boolean {
  return target instanceof Element && target.closest('a[href]') !== null;
}

function isBack(event: Event): boolean {
  return event.cancelable && 'navigationType' in event && event.navigationType === 'traverse';
}

/** Asks before the user leaves the page, by any way that a browser reports, for as long as that would lose a secret. */
export function useLeaveWarning(wouldLose: boolean): void {
  useEffect(() => {
    if (!wouldLose) return;
    const listening = new AbortController();
    const options = { signal: listening.signal, capture: true };
    const { navigation } = window as { navigation?: EventTarget };
    addEventListener('beforeunload', (event) => event.preventDefault(), options);
    // Links and Back within the panel unload nothing, so the browser would not ask.
    addEventListener('click', (event) => isLink(event) && askFirst(event), options);
    navigation?.addEventListener('navigate', (event) => isBack(event) && askFirst(event), options);
    return () => listening.abort();
  }, [wouldLose]);
}
