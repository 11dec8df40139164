/** Latin text and the glyphs of our screens: nothing in it joins with its neighbour. */
const ONE_UNIT_EACH = /^[\p{ASCII}\u00a0-\u02ff\u2010-\u2027\u2190-\u27bf]*$/u;

type Segment = Pick<Intl.SegmentData, 'segment' | 'index'>;

/**
 * Stands in for `Intl.Segmenter` in Ink's helpers, which run it over every character of every frame. The real one
 * takes longer to start than a frame takes to draw, so it is kept for the text that needs it.
 */
export class Segmenter {
  #real?: Intl.Segmenter;

  segment(text: string): Iterable<Segment> {
    if (ONE_UNIT_EACH.test(text)) return text.split('').map((segment, index) => ({ segment, index }));
    this.#real ??= new Intl.Segmenter();
    return this.#real.segment(text);
  }
}
