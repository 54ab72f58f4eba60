package doctor

func (d *doctor) examineServices() {}
