let segmenter: Intl.Segmenter | undefined;

/** An `Intl.Segmenter` that is created on first use, since creating it takes longer than drawing a frame. */
export const lazySegmenter = {
  segment(text: string): Intl.Segments {
    segmenter ??= new Intl.Segmenter();
    return segmenter.segment(text);
  },
};

/** Matches text that `split('')` can split safely: Latin letters, colour codes and the symbols on our screens. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with the escape character
const ONE_UNIT_EACH = /^[\x1b -~\u00a0-\u02ff\u2010-\u2027\u2190-\u27bf]*$/;

/** Splits text into characters, and uses the slow `Intl.Segmenter` only for complex text such as emoji. */
export const quickSegmenter = {
  segment(text: string): Iterable<Pick<Intl.SegmentData, 'segment' | 'index'>> {
    return ONE_UNIT_EACH.test(text)
      ? text.split('').map((segment, index) => ({ segment, index }))
      : lazySegmenter.segment(text);
  },
};
