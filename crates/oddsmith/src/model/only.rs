//! One output of an answer, as an answer of its own.

use super::Answer;

impl Answer {
    /// The answer with just the output of this name, to report it alone.
    ///
    /// ```
    /// let answer = oddsmith::eval("let x = d6; return face: x, high: x > 4")?;
    /// let high = answer.only("high").unwrap();
    /// assert_eq!(high.outputs(), &answer.outputs()[1..]);
    /// assert!(answer.only("low").is_none());
    /// # Ok::<(), oddsmith::Error>(())
    /// ```
    pub fn only(&self, name: &str) -> Option<Answer> {
        let outputs = vec![self.output(name)?.clone()];
        Some(Answer { outputs, ..self.clone() })
    }
}
