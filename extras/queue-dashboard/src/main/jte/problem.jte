@import dev.siding.internal.dashboard.*
@param PageContext context
@param String message
@template.parts.layout(context = context, title = "That did not work", body = @`<p class="trouble">${message}</p>`)
