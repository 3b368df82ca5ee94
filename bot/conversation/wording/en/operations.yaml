restore.card: "I was restored from a backup, so I cannot tell what became of this: {action}. It may have run. I have closed its card and will not run it. Check the service, and ask again if it is still needed."
restore.run: "I was restored from a backup while this request was open, and have stopped it. Ask again if it is still needed."
