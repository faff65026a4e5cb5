@import dev.siding.internal.dashboard.*
@param Frame frame
@param String message
@template.parts.layout(frame = frame, title = "That did not work", body = @`<p class="trouble">${message}</p>`)
