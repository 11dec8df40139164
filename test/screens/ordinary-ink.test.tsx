import chalk from 'chalk';
import { Box, Text } from 'ink';
import { render } from 'ink-testing-library';
import { expect, onTestFinished, test } from 'vitest';

chalk.level = 1;

function frameOf(element) {
  const ink = render(element);
  onTestFinished(ink.unmount);
  return ink.lastFrame();
}

const Caller = () => <Text>{String(new Error().stack.includes('chunk-'))}</Text>;

test('these tests draw with the bundled Ink', () => {
  expect(frameOf(<Caller />)).toBe('true');
});

test.each([
  [{ bold: true }, '\x1b[1mhi\x1b[22m'],
  [{ dimColor: true }, '\x1b[2mhi\x1b[22m'],
  [{ inverse: true }, '\x1b[7mhi\x1b[27m'],
  [{ color: 'green' }, '\x1b[32mhi\x1b[39m'],
  [{ color: '#ff0000' }, '\x1b[91mhi\x1b[39m'],
  [{ backgroundColor: 'blue' }, '\x1b[44mhi\x1b[49m'],
])('text takes the style %j', (style, expected) => {
  expect(frameOf(<Text {...style}>hi</Text>)).toBe(expected);
});

test('a nested style starts and ends where it should', () => {
  const text = (
    <Text>
      a
      <Text bold>
        b<Text color="red">c</Text>d
      </Text>
      e
    </Text>
  );
  expect(frameOf(text)).toBe('a\x1b[1mb\x1b[31mc\x1b[39md\x1b[22me');
});

test.each([
  ['wrap', 'one two three', 'one two\nthree'],
  ['wrap', '文字文字文字', '文字文字\n文字'],
  ['truncate', 'one two three', 'one two…'],
  ['truncate', 'e\u0301🎉文字文字', 'e\u0301🎉文字…'],
  ['truncate-start', 'one two three', '…o three'],
  ['truncate-middle', 'one two three', 'one …ree'],
])('%s fits %j into eight columns', (wrap, text, expected) => {
  const box = (
    <Box width={8}>
      <Text wrap={wrap}>{text}</Text>
    </Box>
  );
  expect(frameOf(box)).toBe(expected);
});

test.each([
  ['ab', 2],
  ['文🎉', 4],
  ['👩‍💻e\u0301', 3],
  ['\x1b]8;;https://example.com\x07link\x1b]8;;\x07', 4],
])('a border closes around %j', (text, width) => {
  const box = (
    <Box borderStyle="round" alignSelf="flex-start">
      <Text>{text}</Text>
    </Box>
  );
  expect(frameOf(box)).toBe(`╭${'─'.repeat(width)}╮\n│${text}│\n╰${'─'.repeat(width)}╯`);
});

test('hidden overflow is cut off, and keeps its colour', () => {
  const box = (
    <Box width={3} overflow="hidden">
      <Box width={6} flexShrink={0}>
        <Text color="red">abcdef</Text>
      </Box>
    </Box>
  );
  expect(frameOf(box)).toBe('\x1b[31mabc\x1b[39m');
});
