import { type ReactNode, useRef, useState } from 'react';
import { Link, useNavigate } from 'react-router';
import type { Schemas } from '../api/client';
import { say } from '../language/language';

type Point = Schemas['Point'];

export interface Measure {
  readonly label: string;
  readonly tone: 'good' | 'warn' | 'bad' | 'accent';
  readonly of: (point: Point) => number | null;
}

interface Props {
  readonly title: string;
  readonly points: readonly Point[];
  /** The measures are stacked in each bar, with the first at the bottom. */
  readonly measures: readonly Measure[];
  readonly format: (value: number) => string;
  readonly formatTime: (time: string) => string;
  /** The address of the deliveries that a bar counts, given the bar's index. */
  readonly listOf?: (index: number) => string;
}

/** The top of the axis: the smallest round number that is at least `value` and whose half is a whole number. */
function ceilingOf(value: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(1, value)));
  return ([2, 4, 6, 8, 10].find((step) => step * magnitude >= value) ?? 10) * magnitude;
}

/** Bars over time. It is a slider, so the arrow keys and screen readers reach each bar's figures as a pointer does. */
export function Chart({ title, points, measures, format, formatTime, listOf }: Props): ReactNode {
  const last = points.length - 1;
  const [chosen, choose] = useState<number>();
  const navigate = useNavigate();
  const pointer = useRef('');
  const index = Math.max(0, Math.min(last, chosen ?? last));
  const point = points[index];
  if (!point) return null;

  const top = ceilingOf(
    Math.max(...points.map((each) => measures.reduce((sum, { of }) => sum + (of(each) ?? 0), 0))),
  );
  const readings = measures.map((measure) => {
    const value = measure.of(point);
    return { ...measure, text: value === null ? '–' : format(value) };
  });
  const ticks = [0, last >> 1, last].map((at) => formatTime(points[at]?.start ?? ''));
  const open = (at: number): void => void (listOf && navigate(listOf(at)));

  return (
    <section className="card chart">
      <h2>{title}</h2>
      <div className="row legend">
        <strong>{formatTime(point.start)}</strong>
        {readings.map(({ label, tone, text }) => (
          <span key={label}>
            <i className={tone} /> {label}: {text}
          </span>
        ))}
        {listOf && <Link to={listOf(index)}>{say('See these deliveries', 'Ver estas entregas')}</Link>}
      </div>
      <div className="plot">
        <div className="scale" aria-hidden>
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{format(value)}</span>
          ))}
        </div>
        <div
          className={listOf ? 'bars linked' : 'bars'}
          role="slider"
          tabIndex={0}
          aria-label={`${title}: ${say('choose a time', 'elige un momento')}`}
          aria-valuemin={0}
          aria-valuemax={last}
          aria-valuenow={index}
          aria-valuetext={[
            formatTime(point.start),
            ...readings.map(({ label, text }) => `${label} ${text}`),
          ].join(', ')}
          onKeyDown={({ key }) =>
            key === 'Enter'
              ? open(index)
              : choose({ ArrowLeft: index - 1, ArrowRight: index + 1 }[key] ?? index)
          }
          onPointerDown={({ pointerType }) => (pointer.current = pointerType)}
          onPointerLeave={({ pointerType }) => pointerType === 'mouse' && choose(undefined)}
        >
          {points.map((each, at) => (
            <div
              key={each.start}
              className={at === chosen ? 'chosen' : undefined}
              onPointerEnter={() => choose(at)}
              // A finger has no other way to read a bar, so a tap only chooses it, and the legend has the link.
              onClick={() => pointer.current !== 'touch' && open(at)}
            >
              {measures.map(({ label, tone, of }) =>
                of(each) ? (
                  <i key={label} className={tone} style={{ height: `${(100 * Number(of(each))) / top}%` }} />
                ) : null,
              )}
            </div>
          ))}
        </div>
        <div className="ticks" aria-hidden>
          {ticks.map((tick, at) => (
            <span key={at}>{tick}</span>
          ))}
        </div>
      </div>
    </section>
  );
}
