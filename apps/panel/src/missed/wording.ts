import { count, dateTime } from '../language/format';
import { say } from '../language/language';
import { type Missed, totalOf } from './use-missed';

/** How many events are missed and since when, as a phrase for a badge, a cell or a headline. */
export function describeMissed(missed: Missed): string {
  const total = totalOf(missed);
  if (total === 0) {
    return missed.complete
      ? say('No missed events', 'Ningún evento perdido')
      : say('Still counting missed events', 'Aún se están contando los eventos perdidos');
  }
  const events =
    total === 1
      ? say('1 missed event', '1 evento perdido')
      : say(`${count(total)} missed events`, `${count(total)} eventos perdidos`);
  if (!missed.complete)
    return say(`${events} so far, still counting`, `${events} hasta ahora; el conteo sigue`);
  if (!missed.since) return events;
  return say(`${events} since ${dateTime(missed.since)}`, `${events} desde el ${dateTime(missed.since)}`);
}

export function describeKinds({ failed, unsent }: Missed): string {
  return say(
    `Failed: ${count(failed)}. Never sent: ${count(unsent)}.`,
    `Fallidos: ${count(failed)}. Nunca enviados: ${count(unsent)}.`,
  );
}
