import type { Page } from 'playwright-core';

/**
 * These are meant to hold more than they show: fields, whose text scrolls as it is typed, labels that are only for screen
 * readers, and the first lines of a template.
 */
const MAY_OVERFLOW = 'input, textarea, select, option, svg, svg *, .wide-only, .excerpt';

const FIND = `[...document.querySelectorAll('main *, dialog, dialog *')]
  .filter((element) => element.checkVisibility() && !element.matches('${MAY_OVERFLOW}') && element.clientWidth > 0)
  .filter((element) => {
    const isCutBelow = /hidden|clip/.test(getComputedStyle(element).overflowY);
    return (
      element.scrollWidth > element.clientWidth + 1 ||
      (isCutBelow && element.scrollHeight > element.clientHeight + 1)
    );
  })
  .filter((element, _, all) => !all.some((other) => other !== element && element.contains(other)))
  .slice(0, 3)
  .map((element) => 'Its content does not fit: ' + element.outerHTML.slice(0, 160))`;

/**
 * The innermost elements whose content spills out of them, is cut off, or scrolls sideways. A page can fit its window and
 * still have these, for example in a table that is wider than its card.
 */
export function overflowsOf(page: Page): Promise<string[]> {
  return page.evaluate(FIND);
}
