import { Box, Text, useInput } from 'ink';
import { useState } from 'react';

function fail() {
  const cause = new RangeError(`Refused ${process.env.SECRET}`);
  throw new Error(`Failed with ${process.env.SECRET}`, { cause });
}

/** `c` makes the component fail, and `l` its listener for keys. */
export function Wizard() {
  const [key, setKey] = useState('');
  useInput((input) => (input === 'l' ? fail() : setKey(input)));
  if (key === 'c') fail();
  return (
    <Box borderStyle="single" alignSelf="flex-start">
      <Text bold color="green">
        Ready
      </Text>
    </Box>
  );
}
