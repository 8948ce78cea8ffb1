//! How a part of the engine declares the calls that it answers.

use oddsmith::Error;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A reply in JSON, or the message of a refusal.
type Reply = Result<String, String>;

/// The calls of one WebAssembly module.
pub struct Part {
    /// Takes a call's name, its request and its bytes. Gives `None` for another part's call.
    pub reply: fn(&str, &str, &[u8]) -> Option<Reply>,
    #[cfg(test)]
    pub declare: fn(&mut crate::typescript::Declarations),
}

/// Defines `PART` from the name of its feature and the signatures of its calls.
///
/// `fn analyze(Request) -> Reply;` stands for a function `analyze(Request) -> Result<Reply, Error>`.
/// One that is declared as `fn read(Request, bytes) -> Reply;` also takes a `&[u8]`.
macro_rules! part {
    ($part:literal; $(fn $call:ident($request:ty $(, $bytes:ident)?) -> $reply:ty;)+) => {
        pub const PART: $crate::calls::Part = $crate::calls::Part {
            reply: |name, request, _bytes| match name {
                $(stringify!($call) => Some($crate::calls::in_json::<$request, $reply>(
                    request,
                    |request| $call(request $(, { let $bytes = _bytes; $bytes })?),
                )),)+
                _ => None,
            },
            #[cfg(test)]
            declare: |all| {
                $(all.call::<$request, $reply>($part, stringify!($call));)+
            },
        };
    };
}

pub fn in_json<In: DeserializeOwned, Out: Serialize>(
    request: &str,
    answer: impl FnOnce(In) -> Result<Out, Error>,
) -> Reply {
    let request = serde_json::from_str(request).map_err(|error| error.to_string())?;
    let reply = answer(request).map_err(crate::words::refusal)?;
    serde_json::to_string(&reply).map_err(|error| error.to_string())
}
