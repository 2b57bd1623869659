import type { ReactNode } from 'react';
import { toLocalInput } from '../language/format';
import { say } from '../language/language';
import type { Missed } from '../missed/use-missed';
import { Field } from '../parts/form';

const HOUR_MS = 3_600_000;

interface Props {
  readonly missed: Missed | undefined;
  /** As the input holds it. Undefined leaves the start to the API, which takes the first missed event. */
  readonly value: string | undefined;
  readonly onChange: (value: string | undefined) => void;
}

export function SinceField({ missed, value, onChange }: Props): ReactNode {
  const first = missed?.complete && missed.since ? toLocalInput(Date.parse(missed.since)) : '';
  const spans: [string, number][] = [
    [say('1 hour', '1 hora'), 1],
    [say('24 hours', '24 horas'), 24],
    [say('7 days', '7 días'), 7 * 24],
    [say('30 days', '30 días'), 30 * 24],
  ];
  const hint = value
    ? say(
        'This includes events from before the endpoint existed.',
        'Esto incluye los eventos de antes de que existiera el endpoint.',
      )
    : say(
        'It starts at the first event that has not arrived.',
        'Empieza en el primer evento que no ha llegado.',
      );

  return (
    <>
      <Field label={say('Since', 'Desde')} hint={hint}>
        {(props) => (
          <input
            {...props}
            type="datetime-local"
            value={value ?? first}
            onChange={({ target }) => onChange(target.value)}
          />
        )}
      </Field>
      <div className="row">
        <button type="button" className="small" onClick={() => onChange(undefined)}>
          {say('The first missed event', 'El primer evento perdido')}
        </button>
        {spans.map(([label, hours]) => (
          <button
            key={hours}
            type="button"
            className="small"
            onClick={() => onChange(toLocalInput(Date.now() - hours * HOUR_MS))}
          >
            {label}
          </button>
        ))}
      </div>
    </>
  );
}
