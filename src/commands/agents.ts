import { instructionLines } from '../report/instructions.ts';
import { loadInstructions } from '../system/instructions.ts';
import { resolveLaunch } from './launch.ts';
import { printResult, type Run } from './session.ts';

export const agents: Run<{ init?: boolean }> = async (session) => {
  const resolution = resolveLaunch(session);
  if (session.flags.init) return (await import('./agents/init.ts')).initAgents(session, resolution);
  const instructions = loadInstructions(resolution);
  printResult(
    session,
    () => instructions,
    () => instructionLines(instructions, session.machine),
  );
  return 0;
};
