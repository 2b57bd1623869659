/** Opens every folded section around an element. A browser can neither show nor focus what is inside a closed one. */
function unfold(element: Element): void {
  for (let fold = element.closest('details'); fold; fold = fold.parentElement?.closest('details') ?? null)
    fold.open = true;
}

/** Has the browser check a form, and point at the first field that it refuses, wherever that is folded away. */
export function reportValidity(form: HTMLFormElement): boolean {
  const refused = [...form.querySelectorAll<HTMLInputElement>(':is(input, select, textarea):invalid')];
  refused.forEach(unfold);
  refused[0]?.focus();
  refused[0]?.scrollIntoView({ block: 'center' });
  return form.reportValidity();
}

/** Brings a refusal into sight: it unfolds every field that has a fault, and moves to the first of them. */
export function showRefusal(form: HTMLFormElement): void {
  const faults = [...form.querySelectorAll('.fault')];
  faults.forEach(unfold);
  faults[0]
    ?.closest('.field')
    ?.querySelector<HTMLElement>('input:checked, input:not([type=radio], [type=hidden]), select, textarea')
    ?.focus({ preventScroll: true });
  // Enter sends a form from any field, so even a refusal of no one field, which is beside the buttons, may be out of sight.
  const alert = [...form.querySelectorAll('[role=alert]')].at(-1);
  // A refusal with a heading may be taller than a phone, and must be read before Enter sends the form again.
  const heading = faults[0] ? undefined : alert?.querySelector('h2');
  heading?.focus({ preventScroll: true });
  (faults[0] ?? heading ?? alert)?.scrollIntoView({ block: 'center' });
}
