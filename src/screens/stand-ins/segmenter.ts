let segmenter: Intl.Segmenter | undefined;

/** An `Intl.Segmenter` that is made at its first use, since making one takes longer than a frame takes to draw. */
export const lazySegmenter = {
  segment(text: string): Intl.Segments {
    segmenter ??= new Intl.Segmenter();
    return segmenter.segment(text);
  },
};

/** Latin text, colour codes and the glyphs of our screens: nothing in it joins with its neighbour. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with one
const ONE_UNIT_EACH = /^[\x1b -~\u00a0-\u02ff\u2010-\u2027\u2190-\u27bf]*$/;

/** Splits plain text without a segmenter. Its result can only be looped over: it has no `containing`. */
export const quickSegmenter = {
  segment(text: string): Iterable<Pick<Intl.SegmentData, 'segment' | 'index'>> {
    return ONE_UNIT_EACH.test(text)
      ? text.split('').map((segment, index) => ({ segment, index }))
      : lazySegmenter.segment(text);
  },
};
