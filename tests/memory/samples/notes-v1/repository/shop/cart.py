class Cart:
    def total(self):
        return sum(item.price for item in self.items)
