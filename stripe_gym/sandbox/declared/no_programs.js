// In spite of --ignore-scripts, npm runs the `prepare` script of a dependency that comes from git.
require("node:child_process").ChildProcess.prototype.spawn = ({ args }) => {
  throw new Error(`Installing may start no program, and a dependency needs: ${args.join(" ")}`);
};
